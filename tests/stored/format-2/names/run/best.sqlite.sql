-- The rules of best.pl, for SQLite.
-- The first rule that holds gives the answer. Rule 0 is the default.
-- For probabilities, add the columns p_CLASS to the last SELECT.
-- An empty cell satisfies no condition.
-- It reads each table under its name. To load a CSV file in the sqlite3 shell:
--   .import --csv file.csv name
WITH "sizes_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."chest" AS TEXT), char(32, 160, 8239)) AS t), s1 AS (SELECT *, t AS plain FROM s0)
      SELECT CASE WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL WHEN typeof(given."chest") IN ('integer', 'real') THEN CAST(given."chest" AS DOUBLE PRECISION) WHEN CAST(plain AS NUMERIC) = plain THEN CAST(plain AS DOUBLE PRECISION) ELSE json_extract('{}', ' ' || 'chest holds a cell that is not read as a number: ' || t) END FROM s1) AS "chest"
  FROM "sizes" AS given
), "rules" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE
    WHEN r."chest" <= 90 THEN 1
    WHEN r."chest" > 110 THEN 2
    WHEN r."chest" > 100 THEN 3
    WHEN r."chest" > 96 THEN 4
    ELSE 0
  END AS rule
  FROM "sizes_values" AS r
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE rule WHEN 0 THEN 'small' WHEN 1 THEN 'tiny' WHEN 2 THEN 'huge' WHEN 3 THEN 'large' WHEN 4 THEN 'medium' END AS prediction,
    CASE rule WHEN 0 THEN CAST('0.7333333333333332' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 2 THEN CAST('0.05' AS DOUBLE PRECISION) WHEN 3 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) WHEN 4 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) END AS "p_small",
    CASE rule WHEN 0 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.7333333333333332' AS DOUBLE PRECISION) WHEN 2 THEN CAST('0.05' AS DOUBLE PRECISION) WHEN 3 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) WHEN 4 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) END AS "p_tiny",
    CASE rule WHEN 0 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 2 THEN CAST('0.8' AS DOUBLE PRECISION) WHEN 3 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) WHEN 4 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) END AS "p_huge",
    CASE rule WHEN 0 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 2 THEN CAST('0.05' AS DOUBLE PRECISION) WHEN 3 THEN CAST('0.7333333333333333' AS DOUBLE PRECISION) WHEN 4 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) END AS "p_large",
    CASE rule WHEN 0 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.06666666666666665' AS DOUBLE PRECISION) WHEN 2 THEN CAST('0.05' AS DOUBLE PRECISION) WHEN 3 THEN CAST('0.06666666666666667' AS DOUBLE PRECISION) WHEN 4 THEN CAST('0.7333333333333334' AS DOUBLE PRECISION) END AS "p_medium"
  FROM "rules"
)
SELECT answer._key AS "row", prediction, rule
FROM "answers" AS answer
ORDER BY answer._row;
