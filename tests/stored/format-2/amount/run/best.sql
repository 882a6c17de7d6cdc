-- The rules of best.pl, for DuckDB.
-- The points of the rules that hold add up, and `rule` is the one that weighed most.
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
SELECT answer._key AS "row", prediction, rule
FROM "answers" AS answer
ORDER BY answer._row;
