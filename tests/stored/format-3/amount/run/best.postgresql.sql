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
), "flats_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."area" AS TEXT), (SELECT spaces FROM _gelog_characters))) COLLATE "C" AS t LIMIT 1), s1 AS (SELECT *, CASE WHEN jsonb_typeof(to_jsonb(given."area")) = 'number' OR (t ~* '^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]{1,4})?$' OR lower(t) IN ('inf', 'infinity', '+inf', '+infinity', '-inf', '-infinity')) THEN CASE WHEN t !~* '[0-9.]e' AND length(t) < 300 THEN CAST(t AS DOUBLE PRECISION) WHEN abs(CAST(t AS NUMERIC)) > 1.7976931348623157e+308 THEN sign(CAST(t AS NUMERIC)) * CAST('Infinity' AS DOUBLE PRECISION) WHEN abs(CAST(t AS NUMERIC)) < 2.48e-324 THEN 0 ELSE CAST(t AS DOUBLE PRECISION) END END AS number FROM s0 LIMIT 1)
      SELECT CASE WHEN number IS NOT NULL THEN number WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(CAST('area holds a cell that is not a plain number: ' || t AS INTEGER) AS INTEGER) END FROM s1) AS "area",
    (WITH s0 AS (SELECT normalize(btrim(CAST(given."balcony" AS TEXT), (SELECT spaces FROM _gelog_characters))) COLLATE "C" AS t LIMIT 1), s1 AS (SELECT *, lower(t) AS small FROM s0 LIMIT 1)
      SELECT CASE WHEN t LIKE '%e%' AND jsonb_typeof(to_jsonb(given."balcony")) = 'number' THEN CAST(CAST('balcony holds a cell that must be stored as text, in Unicode''s form NFC: ' || t AS INTEGER) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN NULL WHEN small IN ('true', 't', 'yes', 'y', '1', '1.0') THEN 'yes' WHEN small IN ('false', 'f', 'no', 'n', '0', '0.0') THEN 'no' ELSE t END END FROM s1) AS "balcony",
    coalesce(given.*) AS _cells
  FROM "flats" AS given
), "points" AS MATERIALIZED (
  SELECT
    r._row,
    _key,
    coalesce(CASE WHEN r."area" IS NOT NULL
      THEN CAST('9.94' AS DOUBLE PRECISION) * (CASE WHEN r."area" < CAST('28.0' AS DOUBLE PRECISION) THEN CAST('28.0' AS DOUBLE PRECISION) WHEN r."area" > CAST('109.0' AS DOUBLE PRECISION) THEN CAST('109.0' AS DOUBLE PRECISION) ELSE r."area" END - CAST('64.0' AS DOUBLE PRECISION)) END, 0) AS points_1,
    coalesce(CASE WHEN r."balcony" = 'yes'
      THEN CAST('105.2' AS DOUBLE PRECISION) END, 0) AS points_2
  FROM "flats_values" AS r
), "scores" AS MATERIALIZED (
  SELECT
    *,
    CAST('838.82' AS DOUBLE PRECISION) + points_1 + points_2 AS score
  FROM "points"
), "amounts" AS MATERIALIZED (
  SELECT
    *,
    greatest(score, CAST('0' AS DOUBLE PRECISION)) AS prediction,
    CASE WHEN score > CAST('902.9200000000001' AS DOUBLE PRECISION) THEN 1 ELSE 0 END AS choice
  FROM "scores"
), "rules" AS MATERIALIZED (
  SELECT
    *,
    CASE greatest(0, abs(points_1), abs(points_2))
      WHEN 0 THEN 0
      WHEN abs(points_1) THEN 1
      WHEN abs(points_2) THEN 2
    END AS rule
  FROM "amounts"
), "says" AS MATERIALIZED (
  SELECT
    *,
    CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_1 - CAST('13.2533' AS DOUBLE PRECISION)) AS say_1,
    CASE choice WHEN 1 THEN CAST('1.0' AS DOUBLE PRECISION) ELSE CAST('-1.0' AS DOUBLE PRECISION) END * (points_2 - CAST('50.8467' AS DOUBLE PRECISION)) AS say_2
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
    CASE block_of_reason_1 WHEN 0 THEN '' WHEN 1 THEN 'area' WHEN 2 THEN 'balcony' END AS reason_1,
    CASE block_of_reason_2 WHEN 0 THEN '' WHEN 1 THEN 'area' WHEN 2 THEN 'balcony' END AS reason_2,
    CASE block_of_reason_3 WHEN 0 THEN '' WHEN 1 THEN 'area' WHEN 2 THEN 'balcony' END AS reason_3
  FROM "reason_3"
)
SELECT answer._key AS "row", prediction, rule, reason_1, reason_2, reason_3, (_cells).*
FROM "answers" AS answer JOIN (SELECT _row, _cells FROM "flats_values") AS given USING (_row)
ORDER BY answer._row;
