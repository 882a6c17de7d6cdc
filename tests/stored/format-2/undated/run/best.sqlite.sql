-- The rules of best.pl, for SQLite.
-- The first rule that holds gives the answer. Rule 0 is the default.
-- For probabilities, add the columns p_CLASS to the last SELECT.
-- An empty cell satisfies no condition.
-- It reads each table under its name. To load a CSV file in the sqlite3 shell:
--   .import --csv file.csv name
WITH "loans_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    (WITH s0 AS (SELECT trim(CAST(given."loan_id" AS TEXT), char(32, 160, 8239)) AS t)
      SELECT CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '_%.0%' AND rtrim(ltrim(ltrim(t, '-'), '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END FROM s0) AS _key
  FROM "loans" AS given
), "tags_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."loan_id" AS TEXT), char(32, 160, 8239)) AS t)
      SELECT CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '_%.0%' AND rtrim(ltrim(ltrim(t, '-'), '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END FROM s0) AS "tag_loan",
    (WITH s0 AS (SELECT trim(CAST(given."tag" AS TEXT), char(32, 160, 8239)) AS t)
      SELECT CASE WHEN t IN ('safe', 'car', 'home', 'risky') THEN t WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN NULL WHEN lower(t) IN ('safe') THEN 'safe' WHEN lower(t) IN ('car') THEN 'car' WHEN lower(t) IN ('home') THEN 'home' WHEN lower(t) IN ('risky') THEN 'risky' WHEN t NOT IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN t END FROM s0) AS "tag"
  FROM "tags" AS given
), "rules" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE
    WHEN r._key IN (SELECT r1."tag_loan" FROM "tags_values" AS r1 WHERE r1."tag" = 'risky') THEN 1
    ELSE 0
  END AS rule
  FROM "loans_values" AS r
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE rule WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END AS prediction,
    CASE rule WHEN 0 THEN CAST('0.9722222222222222' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.05' AS DOUBLE PRECISION) END AS "p_no",
    CASE rule WHEN 0 THEN CAST('0.027777777777777776' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.95' AS DOUBLE PRECISION) END AS "p_yes"
  FROM "rules"
)
SELECT answer._key AS "loan_id", prediction, rule
FROM "answers" AS answer
ORDER BY answer._row;
