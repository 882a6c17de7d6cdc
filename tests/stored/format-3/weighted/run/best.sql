-- The rules of best.pl, for DuckDB.
-- The points of the rules that hold add up. `rule` spoke most for the answer.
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
SELECT answer._key AS "row", prediction, rule, share_0 AS "p_no", share_1 AS "p_yes", reason_1, reason_2, reason_3
FROM "answers" AS answer
ORDER BY answer._row;
