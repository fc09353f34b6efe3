<?xml version="1.0" encoding="UTF-8"?>
<!-- Hive's POMs name further repositories, none of which the oracle needs. -->
<settings>
  <mirrors>
    <mirror>
      <id>no-others</id>
      <mirrorOf>*,!central</mirrorOf>
      <url>file:///nonexistent</url>
    </mirror>
  </mirrors>
</settings>
