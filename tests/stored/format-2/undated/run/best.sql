-- The rules of best.pl, for DuckDB.
-- The first rule that holds gives the answer. Rule 0 is the default.
-- For probabilities, add the columns p_CLASS to the last SELECT.
-- An empty cell satisfies no condition.
-- Load each table under its name first, a CSV file best as text:
--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);
WITH "loans_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    regexp_replace(CASE WHEN trim(given."loan_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."loan_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS _key
  FROM "loans" AS given
), "tags_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    regexp_replace(CASE WHEN trim(given."loan_id"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>'] THEN nfc_normalize(trim(given."loan_id"::VARCHAR)) END, '^(-?\d+)\.0+$', '\1') AS "tag_loan",
    CASE WHEN CASE WHEN trim(given."tag"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA'] THEN nfc_normalize(trim(given."tag"::VARCHAR)) END NOT IN ('safe', 'car', 'home', 'risky') THEN coalesce(['safe', 'car', 'home', 'risky'][list_position(['safe', 'car', 'home', 'risky'], lower(nfc_normalize(trim(given."tag"::VARCHAR))))], nfc_normalize(trim(given."tag"::VARCHAR))) ELSE CASE WHEN trim(given."tag"::VARCHAR) NOT IN ['', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA'] THEN nfc_normalize(trim(given."tag"::VARCHAR)) END END AS "tag"
  FROM "tags" AS given
), "rules" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE
    WHEN r._key IN (SELECT r1."tag_loan" FROM "tags_values" AS r1 WHERE r1."tag" = 'risky') THEN 1
    ELSE 0
  END AS rule
  FROM "loans_values" AS r
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE rule WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END AS prediction,
    CASE rule WHEN 0 THEN CAST('0.9722222222222222' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.05' AS DOUBLE PRECISION) END AS "p_no",
    CASE rule WHEN 0 THEN CAST('0.027777777777777776' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.95' AS DOUBLE PRECISION) END AS "p_yes"
  FROM "rules"
)
SELECT answer._key AS "loan_id", prediction, rule
FROM "answers" AS answer
ORDER BY answer._row;
