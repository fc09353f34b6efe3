// Everyday statements of a pipeline over the logs. A write makes the table `result`.
import { unlike } from './cases.js';

const saved = (query, check, format = 'PARQUET') => ({
  sql: `CREATE TABLE result STORED AS ${format} AS ${query}`,
  check: `SELECT count(*), ${check} FROM result`,
});

const inserted = (create, sql) => ({ before: create, sql, check: 'SELECT count(*), sum(bytes) FROM result' });

export const ETL = {
  'clean text': saved(
    `SELECT id, lower(trim(email)) AS email, upper(coalesce(country, 'zz')) AS country, regexp_replace(trim(name), ' +', ' ') AS name
     FROM logs WHERE email IS NOT NULL`,
    'sum(length(name)), max(email)',
  ),
  'proper names': 'SELECT initcap(trim(name)) AS person, count(*) FROM logs GROUP BY initcap(trim(name))',
  'mail domains': `SELECT lower(split(email, '@')[1]) AS domain, count(DISTINCT user_id) FROM logs GROUP BY lower(split(email, '@')[1])`,
  subnets: `SELECT substring_index(ip, '.', 2) AS subnet, count(*) AS hits FROM logs
    GROUP BY substring_index(ip, '.', 2) ORDER BY hits DESC, subnet LIMIT 20`,
  'address to number': `SELECT max(CAST(p[0] AS BIGINT) * 16777216 + CAST(p[1] AS BIGINT) * 65536 + CAST(p[2] AS INT) * 256 + CAST(p[3] AS INT))
    FROM (SELECT split(ip, '\\\\.') AS p FROM logs) t`,
  'fixed-width export': saved(
    `SELECT concat(lpad(CAST(id AS STRING), 10, '0'), rpad(coalesce(name, ''), 24, ' '), rpad(method, 6, ' '), status) AS line FROM logs`,
    'max(line)',
    'TEXTFILE',
  ),
  'typed staging': saved(
    `SELECT id, CAST(int_text AS INT) AS n, CAST(amount_text AS DECIMAL(12,2)) AS amount, CAST(ts_text AS TIMESTAMP) AS ts,
       CAST(dt_text AS DATE) AS dt FROM logs`,
    'sum(n), sum(amount), count(ts)',
  ),
  'data quality': `SELECT count(*), sum(if(email IS NULL OR email NOT RLIKE '^[^@ ]+@[^@ ]+\\\\.[a-z]+$', 1, 0)),
    sum(if(CAST(amount_text AS DOUBLE) IS NULL, 1, 0)), sum(if(name <> trim(name), 1, 0)), min(length(url)) FROM logs`,
  browsers: `SELECT browser, count(*) FROM (
    SELECT CASE WHEN lower(agent) LIKE '%bot%' THEN 'bot' WHEN agent LIKE '%Edge/%' THEN 'Edge'
      ELSE regexp_extract(agent, '(Chrome|Firefox|Safari)/\\\\d+', 0) END AS browser FROM logs) t GROUP BY browser`,
  'parse messages': `SELECT regexp_extract(message, '^(\\\\w+) ', 1) AS level, avg(CAST(regexp_extract(message, 'took (\\\\d+)ms', 1) AS INT))
    FROM logs GROUP BY regexp_extract(message, '^(\\\\w+) ', 1)`,
  'look-behind': `SELECT count(DISTINCT regexp_extract(message, '(?<=id=)\\\\d{1,3}', 0)) FROM logs`,
  'redact addresses': saved(
    `SELECT id, regexp_replace(message, '\\\\d+\\\\.\\\\d+\\\\.\\\\d+\\\\.\\\\d+', 'x.x.x.x') AS message FROM logs`,
    'sum(length(message))',
  ),
  'word count': `SELECT word, count(*) AS n FROM logs LATERAL VIEW explode(split(lower(message), ' ')) w AS word
    WHERE word RLIKE '^[a-z]+$' GROUP BY word`,
  'traffic by host': `SELECT parse_url(url, 'HOST') AS host, parse_url(url, 'QUERY', 'utm_source') AS source, count(*), sum(bytes)
    FROM logs GROUP BY parse_url(url, 'HOST'), parse_url(url, 'QUERY', 'utm_source')`,
  campaigns: `SELECT p['utm_source'], count(p['ref']), max(CAST(p['page'] AS INT))
    FROM (SELECT str_to_map(params, '&', '=') AS p FROM logs) t GROUP BY p['utm_source']`,
  'json revenue': `SELECT get_json_object(payload, '$.event') AS event, count(*),
      sum(CAST(get_json_object(payload, '$.items[0].price') AS DECIMAL(12,2)))
    FROM logs GROUP BY get_json_object(payload, '$.event')`,
  'json flatten': saved(
    `SELECT id, event, CAST(uid AS INT) AS uid, person, note FROM logs
     LATERAL VIEW json_tuple(payload, 'event', 'user', 'note') a AS event, account, note
     LATERAL VIEW json_tuple(account, 'id', 'name') b AS uid, person`,
    'sum(uid), count(note), max(person)',
  ),
  'json filter': `SELECT country, count(*) FROM logs WHERE get_json_object(payload, '$.user.premium') = 'true' GROUP BY country`,
  'hourly traffic': `SELECT from_unixtime(epoch, 'yyyy-MM-dd HH:00') AS slot, count(*), round(sum(amount), 1) FROM logs
    GROUP BY from_unixtime(epoch, 'yyyy-MM-dd HH:00')`,
  'parse log times': `SELECT to_date(from_unixtime(unix_timestamp(log_time, 'dd/MMM/yyyy:HH:mm:ss'))) AS d, count(*) FROM logs
    GROUP BY to_date(from_unixtime(unix_timestamp(log_time, 'dd/MMM/yyyy:HH:mm:ss')))`,
  'local hours': `SELECT hour(from_utc_timestamp(ts, zone)) AS h, count(*) FROM logs GROUP BY hour(from_utc_timestamp(ts, zone))`,
  'calendar columns': saved(
    `SELECT id, date_format(ts, 'yyyyMMdd') AS day_key, year(ts) AS y, quarter(ts) AS q, weekofyear(ts) AS w,
       date_format(ts, 'EEE') AS weekday, last_day(ts) AS month_end FROM logs`,
    'max(day_key), sum(w), max(weekday), max(month_end)',
  ),
  'age bands': `SELECT floor(months_between(dt, born) / 120) AS decade, count(*), avg(datediff(dt, born)) FROM logs
    GROUP BY floor(months_between(dt, born) / 120)`,
  'recent days': `SELECT to_date(ts_text) AS d, count(DISTINCT user_id) FROM logs
    WHERE datediff('2024-04-01', ts_text) BETWEEN 0 AND 30 GROUP BY to_date(ts_text)`,
  cohorts: `SELECT trunc(first_day, 'MM') AS cohort, floor(datediff(dt, first_day) / 7) AS week, count(DISTINCT user_id)
    FROM (SELECT user_id, dt, min(dt) OVER (PARTITION BY user_id) AS first_day FROM logs) t
    GROUP BY trunc(first_day, 'MM'), floor(datediff(dt, first_day) / 7)`,
  'latest per user': saved(
    `SELECT user_id, ts, url, status FROM (
       SELECT user_id, ts, url, status, row_number() OVER (PARTITION BY user_id ORDER BY ts DESC, id) AS n FROM logs) t WHERE n = 1`,
    'sum(status)',
  ),
  'distinct rows': saved('SELECT DISTINCT user_id, country, method, dt FROM logs', 'sum(user_id)'),
  sessions: `SELECT count(*), avg(hits), max(seconds) FROM (
      SELECT count(*) AS hits, max(epoch) - min(epoch) AS seconds FROM (
        SELECT user_id, epoch, sum(is_new) OVER (PARTITION BY user_id ORDER BY epoch, id) AS visit FROM (
          SELECT user_id, id, epoch, if(epoch - lag(epoch) OVER (PARTITION BY user_id ORDER BY epoch, id) <= 1800, 0, 1) AS is_new
          FROM logs WHERE user_id IS NOT NULL) gaps) numbered
      GROUP BY user_id, visit) visits`,
  'running totals': saved(
    'SELECT id, user_id, sum(amount) OVER (PARTITION BY user_id ORDER BY ts, id) AS spent FROM logs',
    'sum(spent)',
  ),
  'top pages': `SELECT country, page, hits FROM (
      SELECT country, page, count(*) AS hits, rank() OVER (PARTITION BY country ORDER BY count(*) DESC) AS place
      FROM (SELECT country, split(url, '[?#]')[0] AS page FROM logs) pages GROUP BY country, page) t WHERE place <= 3`,
  'status changes': `SELECT previous, status, count(*) FROM (
    SELECT status, lag(status) OVER (PARTITION BY session_id ORDER BY id) AS previous FROM logs) t GROUP BY previous, status`,
  'latency percentiles': `SELECT method, percentile(CAST(latency AS BIGINT), 0.5), percentile(CAST(latency AS BIGINT), 0.99), stddev_pop(latency)
    FROM logs GROUP BY method`,
  pivot: `SELECT dt, sum(CASE WHEN status < 300 THEN 1 ELSE 0 END), sum(CASE WHEN status BETWEEN 400 AND 499 THEN 1 ELSE 0 END),
      sum(CASE WHEN method = 'POST' THEN amount END), count(DISTINCT CASE WHEN is_mobile THEN user_id END) FROM logs GROUP BY dt`,
  unpivot: `SELECT metric, count(reading), max(reading) FROM logs
    LATERAL VIEW explode(map('latency', latency, 'score', score, 'kb', bytes / 1024)) m AS metric, reading GROUP BY metric`,
  cube: 'SELECT country, method, status, count(*), sum(amount) FROM logs GROUP BY country, method, status WITH CUBE',
  'tag counts': `SELECT tag, attrs['plan'], count(*) FROM logs LATERAL VIEW OUTER explode(tags) t AS tag GROUP BY tag, attrs['plan']`,
  'order lines': saved(
    `SELECT id, pos, item.sku, CAST(item.qty * amount * rate AS DECIMAL(14,2)) AS total
     FROM logs LATERAL VIEW posexplode(items) i AS pos, item`,
    'sum(total)',
  ),
  'user profiles': saved(
    `SELECT user_id, concat_ws(',', sort_array(collect_set(country))) AS countries, count(*) AS hits, max(ts) AS seen
     FROM logs GROUP BY user_id`,
    'sum(length(countries))',
  ),
  'above average': `SELECT l.country, count(*) FROM logs l JOIN (SELECT user_id, avg(bytes) AS usual FROM logs GROUP BY user_id) u
    ON l.user_id = u.user_id WHERE l.bytes > 2 * u.usual GROUP BY l.country`,
  'surrogate keys': saved(
    `SELECT id, md5(concat_ws('|', CAST(user_id AS STRING), CAST(ts AS STRING), CAST(latency AS STRING))) AS row_key,
       sha2(lower(email), 256) AS person FROM logs`,
    'max(row_key), max(person)',
  ),
  'hash sample': unlike(
    'SELECT pmod(hash(session_id, url), 10) AS fold, count(*) FROM logs GROUP BY pmod(hash(session_id, url), 10)',
  ),
  checksums: "SELECT dt, sum(crc32(concat_ws('|', ip, method, url))) FROM logs GROUP BY dt",
  'money report': saved(
    "SELECT id, concat('$', format_number(amount * quantity, 2)) AS total, round(100 * score, 1) AS pct FROM logs",
    'max(total), sum(length(total)), sum(pct)',
  ),
  labels: saved("SELECT printf('%s-%08d %s %.1f', method, id, ip, score) AS label FROM logs", 'max(label)'),
  'partitioned write': inserted(
    'CREATE TABLE result (id BIGINT, ts TIMESTAMP, url STRING, bytes BIGINT) PARTITIONED BY (ym STRING, method STRING) STORED AS PARQUET',
    "INSERT OVERWRITE TABLE result PARTITION (ym, method) SELECT id, ts, url, bytes, date_format(ts, 'yyyy-MM'), method FROM logs",
  ),
  'bucketed write': inserted(
    'CREATE TABLE result (session_id STRING, ip STRING, bytes BIGINT) CLUSTERED BY (session_id) INTO 8 BUCKETS STORED AS ORC',
    'INSERT OVERWRITE TABLE result SELECT session_id, ip, bytes FROM logs',
  ),
};
