-- The rules of best.pl, for DuckDB.
-- The points of the rules that hold add up, and `rule` is the one that weighed most.
-- For probabilities, add the columns p_CLASS to the last SELECT.
-- An empty cell satisfies no condition.
-- Load each table under its name first, a CSV file best as text:
--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);
WITH "loans_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    coalesce(nullif(coalesce(TRY_CAST(given."debt"::VARCHAR AS DOUBLE), TRY_CAST(translate(regexp_extract(trim(given."debt"::VARCHAR), '^[-−]?(\d+|\d{1,3}(,\d{3}){2,}|\d{1,3}(,\d{3})*\.\d+|\d+\.\d+)$'), '−,', '-') AS DOUBLE), TRY_CAST(translate(regexp_extract(trim(given."debt"::VARCHAR), '^[-−]?(\d+,(\d\d?|\d{4,})|(0|\d{4,}),\d+|\d{1,3}([. ]\d{3})+(,\d+)?)$'), '−,. ', '-.') AS DOUBLE)), 'NaN'::DOUBLE), CASE WHEN NOT regexp_full_match(trim(given."debt"::VARCHAR), '(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|[-+]?nan|nat|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?') THEN error('debt holds a cell that is not a number') END) AS "debt",
    CASE WHEN CASE WHEN trim(given."job"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA'] THEN nfc_normalize(trim(given."job"::VARCHAR)) END NOT IN ('steady', 'none') THEN coalesce(['steady', 'none'][list_position(['steady', 'none'], lower(nfc_normalize(trim(given."job"::VARCHAR))))], nfc_normalize(trim(given."job"::VARCHAR))) ELSE CASE WHEN trim(given."job"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA'] THEN nfc_normalize(trim(given."job"::VARCHAR)) END END AS "job"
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
SELECT answer._key AS "row", prediction, rule
FROM "answers" AS answer
ORDER BY answer._row;
