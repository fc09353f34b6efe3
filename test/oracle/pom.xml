<?xml version="1.0" encoding="UTF-8"?>
<!-- The class path of a real HiveServer2, which hive.js installs and starts. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>skep</groupId>
  <artifactId>oracle</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <properties>
    <hive.version>4.0.1</hive.version>
    <hadoop.version>3.3.6</hadoop.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.hive</groupId><artifactId>hive-service</artifactId><version>${hive.version}</version>
      <!-- SAML and HBase are not needed, and parts of them are not in Maven's default repository. -->
      <exclusions>
        <exclusion><groupId>org.pac4j</groupId><artifactId>pac4j-saml-opensamlv3</artifactId></exclusion>
        <exclusion><groupId>org.apache.hbase</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.glassfish.web</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.apache.hadoop</groupId><artifactId>hadoop-yarn-server-resourcemanager</artifactId></exclusion>
      </exclusions>
    </dependency>
    <dependency><groupId>org.apache.hive</groupId><artifactId>hive-exec</artifactId><version>${hive.version}</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-common</artifactId><version>${hadoop.version}</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-mapreduce-client-common</artifactId><version>${hadoop.version}</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-mapreduce-client-core</artifactId><version>${hadoop.version}</version></dependency>
    <dependency>
      <groupId>org.apache.hive</groupId><artifactId>hive-standalone-metastore-server</artifactId><version>${hive.version}</version>
    </dependency>
    <dependency><groupId>org.apache.tez</groupId><artifactId>tez-dag</artifactId><version>0.10.4</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-hdfs-client</artifactId><version>${hadoop.version}</version></dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-hdfs</artifactId><version>${hadoop.version}</version></dependency>
  </dependencies>
</project>
