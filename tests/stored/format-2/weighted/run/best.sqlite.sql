-- The rules of best.pl, for SQLite.
-- The points of the rules that hold add up, and `rule` is the one that weighed most.
-- For probabilities, add the columns p_CLASS to the last SELECT.
-- An empty cell satisfies no condition.
-- It reads each table under its name. To load a CSV file in the sqlite3 shell:
--   .import --csv file.csv name
WITH "loans_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."debt" AS TEXT), char(32, 160, 8239)) AS t), s1 AS (SELECT *, t AS plain FROM s0)
      SELECT CASE WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL WHEN typeof(given."debt") IN ('integer', 'real') THEN CAST(given."debt" AS DOUBLE PRECISION) WHEN CAST(plain AS NUMERIC) = plain THEN CAST(plain AS DOUBLE PRECISION) ELSE json_extract('{}', ' ' || 'debt holds a cell that is not read as a number: ' || t) END FROM s1) AS "debt",
    (WITH s0 AS (SELECT trim(CAST(given."job" AS TEXT), char(32, 160, 8239)) AS t)
      SELECT CASE WHEN t IN ('steady', 'none') THEN t WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN NULL WHEN lower(t) IN ('steady') THEN 'steady' WHEN lower(t) IN ('none') THEN 'none' WHEN t NOT IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN t END FROM s0) AS "job"
  FROM "loans" AS given
), "points" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    coalesce(CASE WHEN r."debt" IS NOT NULL
      THEN CAST('0.0749' AS DOUBLE PRECISION) * (r."debt" - CAST('48.0' AS DOUBLE PRECISION)) END, 0) AS points_1,
    coalesce(CASE WHEN r."job" = 'none'
      THEN CAST('1.04' AS DOUBLE PRECISION) END, 0) AS points_2
  FROM "loans_values" AS r
), "scores" AS MATERIALIZED (
  SELECT
    *,
    max(0, abs(points_1), abs(points_2)) AS most,
    CAST('0' AS DOUBLE PRECISION) AS score_0,
    CAST('-0.818' AS DOUBLE PRECISION) + points_1 + points_2 AS score_1
  FROM "points"
), "best" AS MATERIALIZED (
  SELECT
    *,
    max(score_0, score_1) AS best
  FROM "scores"
), "chosen" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE most
      WHEN 0 THEN 0
      WHEN abs(points_1) THEN 1
      WHEN abs(points_2) THEN 2
    END AS rule,
    CASE best WHEN score_0 THEN 'no' WHEN score_1 THEN 'yes' END AS prediction,
    exp(max(score_0 - best, -700)) + exp(max(score_1 - best, -700)) AS total,
    exp(max(score_0 - best, -700)) AS odds_0,
    exp(max(score_1 - best, -700)) AS odds_1
  FROM "best"
), "answers" AS MATERIALIZED (
  SELECT
    *,
    odds_0 / total AS "p_no",
    odds_1 / total AS "p_yes"
  FROM "chosen"
)
SELECT answer._key AS "row", prediction, rule
FROM "answers" AS answer
ORDER BY answer._row;
