-- The rules of best.pl, for PostgreSQL.
-- The points of the rules that hold add up, and `rule` is the one that weighed most.
-- The table has no key, and its rows may not be in the order of your file.
-- So each answer comes with its row's cells.
-- An empty cell satisfies no condition.
-- It reads each table under its name, with capitals as they are. Columns may be text or typed.
WITH "flats_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."area" AS TEXT), ' ' || chr(160) || chr(8239))) AS t), s1 AS (SELECT *, t AS plain FROM s0)
      SELECT CASE WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL WHEN jsonb_typeof(to_jsonb(given."area")) = 'number' THEN CAST(t AS DOUBLE PRECISION) WHEN plain ~* '^[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$' THEN CAST(plain AS DOUBLE PRECISION) ELSE CAST('area holds a cell that is not read as a number: ' || t AS INTEGER) END FROM s1) AS "area",
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."balcony" AS TEXT), ' ' || chr(160) || chr(8239))) AS t)
      SELECT CASE WHEN lower(t) IN ('true', 't', 'yes', 'y', '1', '1.0') THEN 'yes' WHEN lower(t) IN ('false', 'f', 'no', 'n', '0', '0.0') THEN 'no' WHEN t NOT IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN t END FROM s0) AS "balcony",
    coalesce(given.*) AS _cells
  FROM "flats" AS given
), "points" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    coalesce(CASE WHEN r."area" IS NOT NULL
      THEN CAST('9.923' AS DOUBLE PRECISION) * (r."area" - CAST('64.0' AS DOUBLE PRECISION)) END, 0) AS points_1,
    coalesce(CASE WHEN r."balcony" = 'no'
      THEN CAST('-103.7' AS DOUBLE PRECISION) END, 0) AS points_2
  FROM "flats_values" AS r
), "scores" AS MATERIALIZED (
  SELECT
    *,
    greatest(0, abs(points_1), abs(points_2)) AS most,
    CAST('943.26' AS DOUBLE PRECISION) + points_1 + points_2 AS score_0
  FROM "points"
), "answers" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE most
      WHEN 0 THEN 0
      WHEN abs(points_1) THEN 1
      WHEN abs(points_2) THEN 2
    END AS rule,
    score_0 AS prediction
  FROM "scores"
)
SELECT answer._key AS "row", prediction, rule, (_cells).*
FROM "answers" AS answer JOIN (SELECT _row, _cells FROM "flats_values") AS given USING (_row)
ORDER BY answer._row;
