-- The rules of best.pl, for DuckDB.
-- The points of the rules that hold add up. `rule` spoke most for the answer.
-- An empty cell satisfies no condition.
-- Load each table under its name first, a CSV file best as text:
--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);
WITH "flats_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    coalesce(nullif(coalesce(TRY_CAST(given."area"::VARCHAR AS DOUBLE), TRY_CAST(translate(regexp_extract(trim(given."area"::VARCHAR), '^[-−]?(\d+|\d{1,3}(,\d{3}){2,}|\d{1,3}(,\d{3})*\.\d+|\d+\.\d+)$'), '−,', '-') AS DOUBLE), TRY_CAST(translate(regexp_extract(trim(given."area"::VARCHAR), '^[-−]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+|\d{1,3}([. ]\d{3})+(,\d+)?)$'), '−,. ', '-.') AS DOUBLE)), 'NaN'::DOUBLE), CASE WHEN NOT regexp_full_match(trim(given."area"::VARCHAR), '(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|[-+]?nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?') THEN error('area holds a cell that is not a number') END) AS "area",
    CASE WHEN lower(trim(given."balcony"::VARCHAR)) IN ('true', 't', 'yes', 'y', '1', '1.0') THEN 'yes' WHEN lower(trim(given."balcony"::VARCHAR)) IN ('false', 'f', 'no', 'n', '0', '0.0') THEN 'no' ELSE CASE WHEN trim(given."balcony"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA'] THEN nfc_normalize(trim(given."balcony"::VARCHAR)) END END AS "balcony"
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
SELECT answer._key AS "row", prediction, rule, reason_1, reason_2, reason_3
FROM "answers" AS answer
ORDER BY answer._row;
