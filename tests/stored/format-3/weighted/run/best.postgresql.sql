-- The rules of best.pl, for PostgreSQL.
-- The points of the rules that hold add up. `rule` spoke most for the answer.
-- The table has no key, and its rows may not be in the order of your file.
-- So each answer comes with its row's cells.
-- An empty cell satisfies no condition.
-- Numbers and dates must be typed, or be text as in 1234.5 and 2024-01-31 23:59.
-- It reads each table under its name, with capitals as they are.
WITH _gelog_characters AS MATERIALIZED (
  SELECT
    '                　' AS spaces
), "loans_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."debt" AS TEXT), (SELECT spaces FROM _gelog_characters))) COLLATE "C" AS t LIMIT 1), s1 AS (SELECT *, CASE WHEN jsonb_typeof(to_jsonb(given."debt")) = 'number' OR (t ~* '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]{1,4})?$' OR lower(t) IN ('inf', 'infinity', '+inf', '+infinity', '-inf', '-infinity')) THEN CASE WHEN t !~* '[0-9.]e' AND length(t) < 300 THEN CAST(t AS DOUBLE PRECISION) WHEN abs(CAST(t AS NUMERIC)) > 1.7976931348623157e+308 THEN sign(CAST(t AS NUMERIC)) * CAST('Infinity' AS DOUBLE PRECISION) WHEN abs(CAST(t AS NUMERIC)) < 2.48e-324 THEN 0 ELSE CAST(t AS DOUBLE PRECISION) END END AS number FROM s0 LIMIT 1)
      SELECT CASE WHEN number IS NOT NULL THEN number WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(CAST('debt holds a cell that is not a plain number: ' || t AS INTEGER) AS INTEGER) END FROM s1) AS "debt",
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."job" AS TEXT), (SELECT spaces FROM _gelog_characters))) COLLATE "C" AS t LIMIT 1), s1 AS (SELECT *, lower(t) AS small FROM s0 LIMIT 1)
      SELECT CASE WHEN t LIKE '%e%' AND jsonb_typeof(to_jsonb(given."job")) = 'number' THEN CAST(CAST('job holds a cell that must be stored as text, in Unicode''s form NFC: ' || t AS INTEGER) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN NULL WHEN t IN ('steady', 'none') THEN t WHEN small IN ('steady') THEN 'steady' WHEN small IN ('none') THEN 'none' ELSE t END END FROM s1) AS "job",
    coalesce(given.*) AS _cells
  FROM "loans" AS given
), "points" AS MATERIALIZED (
  SELECT
    r._row,
    _key,
    coalesce(CASE WHEN r."job" = 'none'
      THEN CAST('1.11' AS DOUBLE PRECISION) END, 0) AS points_1,
    coalesce(CASE WHEN r."debt" > 66
      THEN CAST('0.993' AS DOUBLE PRECISION) END, 0) AS points_2,
    coalesce(CASE WHEN r."debt" IS NOT NULL
      THEN CAST('0.0158' AS DOUBLE PRECISION) * (CASE WHEN r."debt" < CAST('0.0' AS DOUBLE PRECISION) THEN CAST('0.0' AS DOUBLE PRECISION) WHEN r."debt" > CAST('99.0' AS DOUBLE PRECISION) THEN CAST('99.0' AS DOUBLE PRECISION) ELSE r."debt" END - CAST('48.0' AS DOUBLE PRECISION)) END, 0) AS points_3,
    coalesce(CASE WHEN r."debt" IS NOT NULL
      THEN CAST('0.0126' AS DOUBLE PRECISION) * (CASE WHEN r."debt" < CAST('9.0' AS DOUBLE PRECISION) THEN CAST('9.0' AS DOUBLE PRECISION) WHEN r."debt" > CAST('99.0' AS DOUBLE PRECISION) THEN CAST('99.0' AS DOUBLE PRECISION) ELSE r."debt" END - CAST('9.0' AS DOUBLE PRECISION)) END, 0) AS points_4,
    coalesce(CASE WHEN r."debt" <= 43
      THEN CAST('-0.646' AS DOUBLE PRECISION) END, 0) AS points_5,
    coalesce(CASE WHEN r."debt" IS NOT NULL
      THEN CAST('0.0115' AS DOUBLE PRECISION) * (CASE WHEN r."debt" < CAST('0.0' AS DOUBLE PRECISION) THEN CAST('0.0' AS DOUBLE PRECISION) WHEN r."debt" > CAST('83.0' AS DOUBLE PRECISION) THEN CAST('83.0' AS DOUBLE PRECISION) ELSE r."debt" END - CAST('83.0' AS DOUBLE PRECISION)) END, 0) AS points_6,
    coalesce(CASE WHEN r."debt" IS NOT NULL
      THEN CAST('0.0185' AS DOUBLE PRECISION) * (CASE WHEN r."debt" < CAST('0.0' AS DOUBLE PRECISION) THEN CAST('0.0' AS DOUBLE PRECISION) WHEN r."debt" > CAST('48.0' AS DOUBLE PRECISION) THEN CAST('48.0' AS DOUBLE PRECISION) ELSE r."debt" END - CAST('48.0' AS DOUBLE PRECISION)) END, 0) AS points_7
  FROM "loans_values" AS r
), "scores" AS MATERIALIZED (
  SELECT
    *,
    CAST('-0.69' AS DOUBLE PRECISION) + points_1 + points_2 + points_3 + points_4 + points_5 + points_6 + points_7 AS score,
    CAST('0' AS DOUBLE PRECISION) AS score_0,
    CAST('-0.69' AS DOUBLE PRECISION) + points_1 + points_2 + points_3 + points_4 + points_5 + points_6 + points_7 AS score_1
  FROM "points"
), "best" AS MATERIALIZED (
  SELECT
    *,
    greatest(score_0, score_1) AS best,
    CASE greatest(score_0, score_1) WHEN score_0 THEN 0 WHEN score_1 THEN 1 END AS choice
  FROM "scores"
), "odds" AS MATERIALIZED (
  SELECT
    *,
    exp(greatest(score_0 - best, -700)) AS odds_0,
    exp(greatest(score_1 - best, -700)) AS odds_1
  FROM "best"
), "classes" AS MATERIALIZED (
  SELECT
    *,
    CASE choice WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END AS prediction,
    odds_0 / (odds_0 + odds_1) AS share_0,
    odds_1 / (odds_0 + odds_1) AS share_1
  FROM "odds"
), "rules" AS MATERIALIZED (
  SELECT
    *,
    CASE greatest(0, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_1, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_2, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_3, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_4, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_5, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_6, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_7)
      WHEN 0 THEN 0
      WHEN CASE choice WHEN 1 THEN 1 ELSE -1 END * points_1 THEN 1
      WHEN CASE choice WHEN 1 THEN 1 ELSE -1 END * points_2 THEN 2
      WHEN CASE choice WHEN 1 THEN 1 ELSE -1 END * points_3 THEN 3
      WHEN CASE choice WHEN 1 THEN 1 ELSE -1 END * points_4 THEN 4
      WHEN CASE choice WHEN 1 THEN 1 ELSE -1 END * points_5 THEN 5
      WHEN CASE choice WHEN 1 THEN 1 ELSE -1 END * points_6 THEN 6
      WHEN CASE choice WHEN 1 THEN 1 ELSE -1 END * points_7 THEN 7
    END AS rule
  FROM "classes"
), "says" AS MATERIALIZED (
  SELECT
    *,
    CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_1 - CAST('0.4995' AS DOUBLE PRECISION)) AS say_1,
    CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_2 - CAST('0.2979' AS DOUBLE PRECISION)) + CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_3 - CAST('-0.0163267' AS DOUBLE PRECISION)) + CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_4 - CAST('0.484785' AS DOUBLE PRECISION)) + CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_5 - CAST('-0.30685' AS DOUBLE PRECISION)) + CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_6 - CAST('-0.424733' AS DOUBLE PRECISION)) + CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_7 - CAST('-0.239113' AS DOUBLE PRECISION)) AS say_2
  FROM "rules"
), "reason_1" AS MATERIALIZED (
  SELECT
    *,
    CASE greatest(0, say_1, say_2) WHEN 0 THEN 0 WHEN say_1 THEN 1 WHEN say_2 THEN 2 END AS block_of_reason_1
  FROM "says"
), "reason_2" AS MATERIALIZED (
  SELECT
    *,
    CASE greatest(0, CASE WHEN 1 IN (block_of_reason_1) THEN 0 ELSE say_1 END, CASE WHEN 2 IN (block_of_reason_1) THEN 0 ELSE say_2 END) WHEN 0 THEN 0 WHEN CASE WHEN 1 IN (block_of_reason_1) THEN 0 ELSE say_1 END THEN 1 WHEN CASE WHEN 2 IN (block_of_reason_1) THEN 0 ELSE say_2 END THEN 2 END AS block_of_reason_2
  FROM "reason_1"
), "reason_3" AS MATERIALIZED (
  SELECT
    *,
    CASE greatest(0, CASE WHEN 1 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_1 END, CASE WHEN 2 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_2 END) WHEN 0 THEN 0 WHEN CASE WHEN 1 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_1 END THEN 1 WHEN CASE WHEN 2 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_2 END THEN 2 END AS block_of_reason_3
  FROM "reason_2"
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE block_of_reason_1 WHEN 0 THEN '' WHEN 1 THEN 'job' WHEN 2 THEN 'debt' END AS reason_1,
    CASE block_of_reason_2 WHEN 0 THEN '' WHEN 1 THEN 'job' WHEN 2 THEN 'debt' END AS reason_2,
    CASE block_of_reason_3 WHEN 0 THEN '' WHEN 1 THEN 'job' WHEN 2 THEN 'debt' END AS reason_3
  FROM "reason_3"
)
SELECT answer._key AS "row", prediction, rule, share_0 AS "p_no", share_1 AS "p_yes", reason_1, reason_2, reason_3, (_cells).*
FROM "answers" AS answer JOIN (SELECT _row, _cells FROM "loans_values") AS given USING (_row)
ORDER BY answer._row;
