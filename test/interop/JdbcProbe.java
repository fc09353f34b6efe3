import java.sql.*;

/** Prints what Hive's JDBC driver sees of a server, a fact per line. */
public class JdbcProbe {
  public static void main(String[] args) throws Exception {
    try (Connection connection = DriverManager.getConnection(args[0], "jdbc_user", "secret");
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t (id BIGINT, price DECIMAL(5,2), at TIMESTAMP) STORED BY ICEBERG");
      try (PreparedStatement insert = connection.prepareStatement("INSERT INTO t VALUES (?, ?, ?), (2, NULL, NULL)")) {
        insert.setLong(1, 9007199254740993L);
        insert.setBigDecimal(2, new java.math.BigDecimal("1.5"));
        insert.setTimestamp(3, Timestamp.valueOf("2024-01-31 13:05:00.12"));
        System.out.println("updated " + insert.executeUpdate());
      }
      try (ResultSet rows = statement.executeQuery("SELECT *, current_user() FROM t ORDER BY id")) {
        ResultSetMetaData columns = rows.getMetaData();
        System.out.println(columns.getColumnName(2) + " " + columns.getColumnTypeName(2) + " " + columns.getScale(2));
        while (rows.next()) {
          System.out.println(rows.getLong("id") + " " + rows.getBigDecimal(2) + " " + rows.getTimestamp(3) + " " + rows.getString(4));
        }
      }
      try (ResultSet columns = connection.getMetaData().getColumns(null, "default", "t", "%")) {
        while (columns.next()) System.out.println(columns.getString("COLUMN_NAME") + " " + columns.getString("TYPE_NAME"));
      }
      try {
        statement.execute("SELECT nope FROM t");
      } catch (SQLException error) {
        System.out.println("error " + error.getSQLState() + " " + error.getErrorCode());
      }
      try {
        statement.setQueryTimeout(1);
        statement.execute(args[1]);
      } catch (SQLTimeoutException error) {
        System.out.println("timed out");
      }
    }
  }
}
