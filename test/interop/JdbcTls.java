import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;

/** Given a password, a query of one boolean, and URLs, prints each URL with the query's answer or with "refused". */
public class JdbcTls {
  public static void main(String[] args) {
    for (String url : Arrays.copyOfRange(args, 2, args.length)) {
      try (Connection connection = DriverManager.getConnection(url, "reader", args[0]);
          ResultSet rows = connection.createStatement().executeQuery(args[1])) {
        rows.next();
        System.out.println(url + " " + rows.getBoolean(1));
      } catch (SQLException refusal) {
        System.out.println(url + " refused");
      }
    }
  }
}
