-- The rules of best.pl, for DuckDB.
-- The first rule that holds gives the answer. Rule 0 is the default.
-- An empty cell satisfies no condition.
-- Load each table under its name first, a CSV file best as text:
--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);
WITH "members_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    regexp_replace(CASE WHEN trim(given."member_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."member_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS _key
  FROM "members" AS given
), "visits_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    regexp_replace(CASE WHEN trim(given."visit_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."visit_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS _key,
    regexp_replace(CASE WHEN trim(given."member_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."member_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS "visit_member"
  FROM "visits" AS given
), "related_1" AS MATERIALIZED (
  SELECT
    r._row,
    count(1) AS "_1_count_visits"
  FROM "members_values" AS r, "visits_values" AS r1
  WHERE r1."visit_member" = r._key
  GROUP BY r._row
), "aggregates" AS MATERIALIZED (
  SELECT
    r.*,
    coalesce(g1."_1_count_visits", 0) AS "_1_count_visits"
  FROM "members_values" AS r
  LEFT JOIN "related_1" AS g1 ON g1._row = r._row
), "rules" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE
    WHEN r."_1_count_visits" > 2 THEN 1
    ELSE 0
  END AS rule
  FROM "aggregates" AS r
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE rule WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END AS prediction,
    CASE rule WHEN 0 THEN CAST('0.9705882352941176' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.018518518518518517' AS DOUBLE PRECISION) END AS share_0,
    CASE rule WHEN 0 THEN CAST('0.029411764705882353' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.9814814814814815' AS DOUBLE PRECISION) END AS share_1
  FROM "rules"
)
SELECT answer._key AS "member_id", prediction, rule, share_0 AS "p_no", share_1 AS "p_yes"
FROM "answers" AS answer
ORDER BY answer._row;
