-- The rules of best.pl, for DuckDB. Each row gets the answer of the first rule that holds
-- of it, or else the default, which is rule 0. An empty cell satisfies no condition.
-- Load each table under its name first, a CSV file best as text:
--   CREATE TABLE name AS FROM read_csv('file.csv', all_varchar = true);
WITH "plants_values" AS (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    nullif(coalesce(TRY_CAST(given."height"::VARCHAR AS DOUBLE), CASE WHEN NOT regexp_full_match(trim(given."height"::VARCHAR), '(?i)|\?|-+|–|—|\.|<?n\.?/?a\.?>?|na[nt]|null|none|missing|unknown|\\N|#[A-Z/0]+[!?]?') THEN error('height holds a cell that is not a number') END), 'NaN'::DOUBLE) AS "height",
    CASE WHEN trim(given."leaf"::VARCHAR) NOT IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN nfc_normalize(trim(given."leaf"::VARCHAR)) END AS "leaf"
  FROM "plants" AS given
)
SELECT
  _key AS "row",
  ['herb', 'tree', 'fern'][rule + 1] AS prediction,
  rule
FROM (
  SELECT _row, _key, CASE
    WHEN r."height" > 12 THEN 1
    WHEN r."leaf" = 'frond' THEN 2
    ELSE 0
  END AS rule
  FROM "plants_values" AS r
)
ORDER BY _row;
