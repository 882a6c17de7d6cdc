-- The rules of best.pl, for DuckDB.
-- The first rule that holds gives the answer. Rule 0 is the default.
-- An empty cell satisfies no condition.
-- Load each table under its name first, a CSV file best as text:
--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);
WITH "reviews_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    regexp_replace(CASE WHEN trim(given."review_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."review_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS _key,
    regexp_replace(CASE WHEN trim(given."member_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."member_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS "review_member",
    coalesce(strftime(coalesce(CASE WHEN typeof(given."reviewed") <> 'TIMESTAMP WITH TIME ZONE' THEN CASE WHEN regexp_full_match(given."reviewed"::VARCHAR, '\d{4}-\d\d-\d\d([ T][\d:.]+)?') THEN TRY_CAST(given."reviewed"::VARCHAR AS TIMESTAMP) ELSE nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y-%m-%d', '%Y-%m-%d %H:%M', '%Y-%m-%d %H:%M:%S', '%Y-%m-%d %I:%M%p', '%Y-%m-%d %I:%M:%S%p', '%Y/%m/%d', '%Y/%m/%d %H:%M', '%Y/%m/%d %H:%M:%S', '%Y/%m/%d %I:%M%p', '%Y/%m/%d %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01') END END, coalesce(nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%d.%m.%Y', '%d.%m.%Y %H:%M', '%d.%m.%Y %H:%M:%S', '%d.%m.%Y %I:%M%p', '%d.%m.%Y %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'), nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y.%m.%d', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'))), '%Y%m%d')::BIGINT, CASE WHEN NOT regexp_full_match(trim(given."reviewed"::VARCHAR), '(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|[-+]?nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?') THEN error('reviewed holds a cell that is not a date') END) AS "reviewed",
    CASE WHEN contains(given."reviewed"::VARCHAR, ':') THEN epoch_us(date_trunc('second', coalesce(CASE WHEN typeof(given."reviewed") <> 'TIMESTAMP WITH TIME ZONE' THEN CASE WHEN regexp_full_match(given."reviewed"::VARCHAR, '\d{4}-\d\d-\d\d([ T][\d:.]+)?') THEN TRY_CAST(given."reviewed"::VARCHAR AS TIMESTAMP) ELSE nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y-%m-%d', '%Y-%m-%d %H:%M', '%Y-%m-%d %H:%M:%S', '%Y-%m-%d %I:%M%p', '%Y-%m-%d %I:%M:%S%p', '%Y/%m/%d', '%Y/%m/%d %H:%M', '%Y/%m/%d %H:%M:%S', '%Y/%m/%d %I:%M%p', '%Y/%m/%d %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01') END END, coalesce(nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%d.%m.%Y', '%d.%m.%Y %H:%M', '%d.%m.%Y %H:%M:%S', '%d.%m.%Y %I:%M%p', '%d.%m.%Y %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'), nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y.%m.%d', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'))))) + rpad(regexp_extract(given."reviewed"::VARCHAR, ':\d\d[.,](\d{1,6})', 1), 6, '0')::BIGINT ELSE epoch_us(coalesce(CASE WHEN typeof(given."reviewed") <> 'TIMESTAMP WITH TIME ZONE' THEN CASE WHEN regexp_full_match(given."reviewed"::VARCHAR, '\d{4}-\d\d-\d\d([ T][\d:.]+)?') THEN TRY_CAST(given."reviewed"::VARCHAR AS TIMESTAMP) ELSE nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y-%m-%d', '%Y-%m-%d %H:%M', '%Y-%m-%d %H:%M:%S', '%Y-%m-%d %I:%M%p', '%Y-%m-%d %I:%M:%S%p', '%Y/%m/%d', '%Y/%m/%d %H:%M', '%Y/%m/%d %H:%M:%S', '%Y/%m/%d %I:%M%p', '%Y/%m/%d %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01') END END, coalesce(nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%d.%m.%Y', '%d.%m.%Y %H:%M', '%d.%m.%Y %H:%M:%S', '%d.%m.%Y %I:%M%p', '%d.%m.%Y %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'), nullif(greatest(try_strptime(regexp_replace(trim(given."reviewed"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y.%m.%d', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01')))) + 86399999999 END AS "reviewed__time"
  FROM "reviews" AS given
), "members_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    regexp_replace(CASE WHEN trim(given."member_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."member_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS _key
  FROM "members" AS given
), "visits_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    regexp_replace(CASE WHEN trim(given."member_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."member_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS "visit_member",
    coalesce(strftime(coalesce(CASE WHEN typeof(given."came") <> 'TIMESTAMP WITH TIME ZONE' THEN CASE WHEN regexp_full_match(given."came"::VARCHAR, '\d{4}-\d\d-\d\d([ T][\d:.]+)?') THEN TRY_CAST(given."came"::VARCHAR AS TIMESTAMP) ELSE nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y-%m-%d', '%Y-%m-%d %H:%M', '%Y-%m-%d %H:%M:%S', '%Y-%m-%d %I:%M%p', '%Y-%m-%d %I:%M:%S%p', '%Y/%m/%d', '%Y/%m/%d %H:%M', '%Y/%m/%d %H:%M:%S', '%Y/%m/%d %I:%M%p', '%Y/%m/%d %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01') END END, coalesce(nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%d.%m.%Y', '%d.%m.%Y %H:%M', '%d.%m.%Y %H:%M:%S', '%d.%m.%Y %I:%M%p', '%d.%m.%Y %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'), nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y.%m.%d', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'))), '%Y%m%d')::BIGINT, CASE WHEN NOT regexp_full_match(trim(given."came"::VARCHAR), '(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|[-+]?nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?') THEN error('came holds a cell that is not a date') END) AS "came",
    CASE WHEN contains(given."came"::VARCHAR, ':') THEN epoch_us(date_trunc('second', coalesce(CASE WHEN typeof(given."came") <> 'TIMESTAMP WITH TIME ZONE' THEN CASE WHEN regexp_full_match(given."came"::VARCHAR, '\d{4}-\d\d-\d\d([ T][\d:.]+)?') THEN TRY_CAST(given."came"::VARCHAR AS TIMESTAMP) ELSE nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y-%m-%d', '%Y-%m-%d %H:%M', '%Y-%m-%d %H:%M:%S', '%Y-%m-%d %I:%M%p', '%Y-%m-%d %I:%M:%S%p', '%Y/%m/%d', '%Y/%m/%d %H:%M', '%Y/%m/%d %H:%M:%S', '%Y/%m/%d %I:%M%p', '%Y/%m/%d %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01') END END, coalesce(nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%d.%m.%Y', '%d.%m.%Y %H:%M', '%d.%m.%Y %H:%M:%S', '%d.%m.%Y %I:%M%p', '%d.%m.%Y %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'), nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y.%m.%d', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'))))) + rpad(regexp_extract(given."came"::VARCHAR, ':\d\d[.,](\d{1,6})', 1), 6, '0')::BIGINT ELSE epoch_us(coalesce(CASE WHEN typeof(given."came") <> 'TIMESTAMP WITH TIME ZONE' THEN CASE WHEN regexp_full_match(given."came"::VARCHAR, '\d{4}-\d\d-\d\d([ T][\d:.]+)?') THEN TRY_CAST(given."came"::VARCHAR AS TIMESTAMP) ELSE nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y-%m-%d', '%Y-%m-%d %H:%M', '%Y-%m-%d %H:%M:%S', '%Y-%m-%d %I:%M%p', '%Y-%m-%d %I:%M:%S%p', '%Y/%m/%d', '%Y/%m/%d %H:%M', '%Y/%m/%d %H:%M:%S', '%Y/%m/%d %I:%M%p', '%Y/%m/%d %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01') END END, coalesce(nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%d.%m.%Y', '%d.%m.%Y %H:%M', '%d.%m.%Y %H:%M:%S', '%d.%m.%Y %I:%M%p', '%d.%m.%Y %I:%M:%S%p']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01'), nullif(greatest(try_strptime(regexp_replace(trim(given."came"::VARCHAR), '(?i)(?:T|,? +)(\d\d?:\d\d(?::\d\d)?)(?:[.,]\d+)? ?(?:([AP])\.?(M)\.?)? ?(?:Z|[A-Z]{3,4}|\w+/[\w/]+)? ?([-+]\d\d(?::?\d\d)?)?$', ' \1\2\3'), ['%Y.%m.%d', '%d %b %Y', '%d %B %Y', '%d-%b-%Y', '%b %d, %Y', '%B %d, %Y', '%b %d %Y', '%B %d %Y']), TIMESTAMP '1000-01-01'), TIMESTAMP '1000-01-01')))) + 86399999999 END AS "came__time"
  FROM "visits" AS given
), "history_1_rows" AS MATERIALIZED (
  SELECT
    *,
    row_number() OVER (ORDER BY owner, t, v) AS place
  FROM (SELECT j1._row AS owner, own."came__time" AS t, 0 AS v
  FROM "visits_values" AS own
  LEFT JOIN "members_values" AS j1 ON j1._key = own."visit_member"
  WHERE own."came__time" IS NOT NULL) AS found
  WHERE owner IS NOT NULL AND v IS NOT NULL
), "history_1_running" AS MATERIALIZED (
  SELECT
    place,
    t,
    v,
    count(*) OVER w AS n,
    min(t) OVER w AS t_first
  FROM "history_1_rows" WINDOW w AS (PARTITION BY owner ORDER BY place ROWS UNBOUNDED PRECEDING)
), "history_1_at_cutoff" AS MATERIALIZED (
  SELECT
    _row,
    max(CASE slot WHEN 0 THEN place END) AS at_0,
    max(CASE slot WHEN 1 THEN place END) AS at_1
  FROM (SELECT _row, slot, max(place) OVER (PARTITION BY owner ORDER BY t, slot ROWS UNBOUNDED PRECEDING) AS place
  FROM (SELECT CAST(NULL AS BIGINT) AS _row, owner, t, -1 AS slot, place FROM "history_1_rows"
    UNION ALL SELECT own._row, j1._row, own."reviewed__time" - 0, 0, 0 FROM "reviews_values" AS own
  LEFT JOIN "members_values" AS j1 ON j1._key = own."review_member" WHERE own."reviewed__time" IS NOT NULL
    UNION ALL SELECT own._row, j1._row, own."reviewed__time" - 2592000000000, 1, 0 FROM "reviews_values" AS own
  LEFT JOIN "members_values" AS j1 ON j1._key = own."review_member" WHERE own."reviewed__time" IS NOT NULL) AS mixed) AS placed
  WHERE slot >= 0 GROUP BY _row
), "history_1" AS MATERIALIZED (
  SELECT
    r.*,
    (coalesce(j2.n, 0) - coalesce(j3.n, 0)) AS "_1_count_visits_last_30_days"
  FROM "reviews_values" AS own
  LEFT JOIN "history_1_at_cutoff" AS j1 ON j1._row = own._row
  LEFT JOIN "history_1_running" AS j2 ON j2.place = j1.at_0
  LEFT JOIN "history_1_running" AS j3 ON j3.place = j1.at_1
  JOIN "reviews_values" AS r ON r._row = own._row
), "rules" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE
    WHEN r."_1_count_visits_last_30_days" <= 0 THEN 1
    ELSE 0
  END AS rule
  FROM "history_1" AS r
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE rule WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END AS prediction,
    CASE rule WHEN 0 THEN CAST('0.99' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.019230769230769232' AS DOUBLE PRECISION) END AS share_0,
    CASE rule WHEN 0 THEN CAST('0.01' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.9807692307692307' AS DOUBLE PRECISION) END AS share_1
  FROM "rules"
)
SELECT answer._key AS "review_id", prediction, rule, share_0 AS "p_no", share_1 AS "p_yes"
FROM "answers" AS answer
ORDER BY answer._row;
