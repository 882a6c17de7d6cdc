-- The rules of best.pl, for PostgreSQL.
-- The points of the rules that hold add up, and `rule` is the one that weighed most.
-- For probabilities, add the columns p_CLASS to the last SELECT.
-- The table has no key, and its rows may not be in the order of your file.
-- So each answer comes with its row's cells.
-- An empty cell satisfies no condition.
-- It reads each table under its name, with capitals as they are. Columns may be text or typed.
WITH "loans_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."debt" AS TEXT), ' ' || chr(160) || chr(8239))) AS t), s1 AS (SELECT *, t AS plain FROM s0)
      SELECT CASE WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL WHEN jsonb_typeof(to_jsonb(given."debt")) = 'number' THEN CAST(t AS DOUBLE PRECISION) WHEN plain ~* '^[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$' THEN CAST(plain AS DOUBLE PRECISION) ELSE CAST('debt holds a cell that is not read as a number: ' || t AS INTEGER) END FROM s1) AS "debt",
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."job" AS TEXT), ' ' || chr(160) || chr(8239))) AS t)
      SELECT CASE WHEN t IN ('steady', 'none') THEN t WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN NULL WHEN lower(t) IN ('steady') THEN 'steady' WHEN lower(t) IN ('none') THEN 'none' WHEN t NOT IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN t END FROM s0) AS "job",
    coalesce(given.*) AS _cells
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
    greatest(0, abs(points_1), abs(points_2)) AS most,
    CAST('0' AS DOUBLE PRECISION) AS score_0,
    CAST('-0.818' AS DOUBLE PRECISION) + points_1 + points_2 AS score_1
  FROM "points"
), "best" AS MATERIALIZED (
  SELECT
    *,
    greatest(score_0, score_1) AS best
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
    exp(greatest(score_0 - best, -700)) + exp(greatest(score_1 - best, -700)) AS total,
    exp(greatest(score_0 - best, -700)) AS odds_0,
    exp(greatest(score_1 - best, -700)) AS odds_1
  FROM "best"
), "answers" AS MATERIALIZED (
  SELECT
    *,
    odds_0 / total AS "p_no",
    odds_1 / total AS "p_yes"
  FROM "chosen"
)
SELECT answer._key AS "row", prediction, rule, (_cells).*
FROM "answers" AS answer JOIN (SELECT _row, _cells FROM "loans_values") AS given USING (_row)
ORDER BY answer._row;
