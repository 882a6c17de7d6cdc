-- The rules of best.pl, for DuckDB.
-- The first rule that holds gives the answer. Rule 0 is the default.
-- For probabilities, add the columns p_CLASS to the last SELECT.
-- An empty cell satisfies no condition.
-- Load each table under its name first, a CSV file best as text:
--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);
WITH "sizes_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    coalesce(nullif(coalesce(TRY_CAST(given."chest"::VARCHAR AS DOUBLE), TRY_CAST(translate(regexp_extract(trim(given."chest"::VARCHAR), '^[-−]?(\d+|\d{1,3}(,\d{3}){2,}|\d{1,3}(,\d{3})*\.\d+|\d+\.\d+)$'), '−,', '-') AS DOUBLE), TRY_CAST(translate(regexp_extract(trim(given."chest"::VARCHAR), '^[-−]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+|\d{1,3}([. ]\d{3})+(,\d+)?)$'), '−,. ', '-.') AS DOUBLE)), 'NaN'::DOUBLE), CASE WHEN NOT regexp_full_match(trim(given."chest"::VARCHAR), '(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|[-+]?nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?') THEN error('chest holds a cell that is not a number') END) AS "chest"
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
