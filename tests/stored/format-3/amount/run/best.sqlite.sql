-- The rules of best.pl, for SQLite.
-- The points of the rules that hold add up. `rule` spoke most for the answer.
-- An empty cell satisfies no condition.
-- Numbers and dates must be typed, or be text as in 1234.5 and 2024-01-31 23:59.
-- It reads each table under its name. To load a CSV file in the sqlite3 shell:
--   .import --csv file.csv name
WITH _gelog_characters AS MATERIALIZED (
  SELECT
    '                　' AS spaces,
    '*[̀-́̓-̈́ʹ;·क़-य़ড়-ঢ়য়ਲ਼ਸ਼ਖ਼-ਜ਼ਫ਼ଡ଼-ଢ଼གྷཌྷདྷབྷཛྷཀྵཱཱིུ-ྲྀླཱྀྀྒྷྜྷྡྷྦྷྫྷྐྵᅡ-ᇂάέήίόύώΆιΈΉΐΊΰΎ΅-`ΌΏ´ - ΩK-Å〈-〉⫝̸豈-嗀塚晴凞-羽蘒諸逸-都飯-舘並-龎יִײַשׁ-זּטּ-לּמּנּ-סּףּ-פּצּ-פֿ𝅗𝅥-𝅘𝅥𝅲𝆹𝅥-𝆺𝅥𝅯丽-𯨟]*' AS uncomposed_0,
    '*[<->A-PR-Za-pr-z¨À-ÏÑ-ÖØ-Ýà-ïñ-öø-ýÿ-ďĒ-ĥĨ-İĴ-ķĹ-ľŃ-ňŌ-őŔ-ťŨ-ſƠ-ơƯ-ưƷǍ-ǜǞ-ǣǦ-ǰǴ-ǵǸ-țȞ-ȟȦ-ȳʒ΅-ΆΈ-ΊΌΎ-ΑΕΗΙΟΡΥΩ-αεηιορυω-ώϒ-ϔЀ-ЁЃІ-ЇЌ-ЎАГЕ-КОУЧЫЭаге-коучыэѐ-ёѓі-їќ-ўѴ-ѷӁ-ӂӐ-ӓӖ-ӟӢ-ӵӸ-ӹآ-اويۀ-ۂے-ۓەन-ऩर-ऱळ-ऴেো-ৌେ-ୈୋ-ୌஒஔெ-ேொ-ௌెైಿ-ೀೆ-ೈೊ-ೋെ-േൊ-ൌෙ-ේො-ෞဥ-ဦᬅ-ᬎᬑ-ᬒᬺ-ᭃḀ-ẙẛẠ-ỹἀ-ἕἘ-Ἕἠ-ὅὈ-Ὅὐ-ὗὙὛὝὟ-ὰὲὴὶὸὺὼᾀ-ᾴᾶ-Ὰᾼ᾿῁-ῄῆ-ῈῊῌ-ῒῖ-Ὶ῝-ῢῤ-ῪῬ-῭ῲ-ῴῶ-ῸῺῼ῾←→↔↚-↛↮⇍-⇐⇒⇔∃-∄∈-∉∋-∌∣-∦∼≁≃-≅≇-≉≍≠-≢≤-≥≭-≽⊀-⊉⊑-⊒⊢⊨-⊩⊫-⊯⊲-⊵⋠-⋣⋪-⋭うか-ぢつ-どは-ぽゔゝ-ゞウカ-ヂツ-ドハ-ポワ-ヲヴヷ-ヺヽ-ヾ𑂙-𑂜𑂥𑂫𑄮-𑄯𑄱-𑄲𑍇𑍋-𑍌𑒹𑒻-𑒼𑒾𑖸-𑖻𑤵𑤸][̀-̄̆-̌̏̑̓-̛̣̔-̨̭-̮̰-̸̱͂ٓͅ-़ٕাৗାୖ-ୗாௗౖೂೕ-ೖാൗ්ාෟီᬵ゙-𑂺゚𑄧𑌾𑍗𑒰𑒺𑒽𑖯𑤰]*' AS uncomposed_1,
    '*[̀-͎͐-ͯ҃-֑҇-ֽֿׁ-ׂׄ-ׇׅؐ-ًؚ-ٰٟۖ-ۜ۟-ۤۧ-۪ۨ-ܑۭܰ-݊߫-߽߳ࠖ-࠙ࠛ-ࠣࠥ-ࠧࠩ-࡙࠭-࡛࢘-࢟࣊-ࣣ࣡-़्ࣿ॑-়਼઼଼఼্੍્୍்్ౕ॔৾-಼್഻ౖ-഼്්ุ-ฺ่-๋ຸ-຺່-໋༘-ཱ༹༙༵༷-ིེུ-ཽྀྂ-྄྆-့္࿆྇-်ႍ፝-᜔፟-᜕᜴្᤹ᢩ៝-᤻ᨗ-᩠ᨘ᩵-᩿᩼᪰-᪽ᪿ-᬴᭄ᫎ᭫-᮪᭳-᯦᮫᯲-᰷᯳᳐-᳔᳒-᳢᳠-᳨᳭᳴᳸-᳹᷀-᷿⃐-⃥⃜⃡-⃰⳯-⵿⳱ⷠ-〪ⷿ-゙〯-゚꙯ꙴ-꙽ꚞ-ꚟ꛰-꠆꠬꣄꛱꣠-꤫꣱-꦳꥓꧀꤭ꪰꪲ-ꪴꪷ-ꪸꪾ-꫶꯭ﬞ꪿꫁︠-𐇽𐋠︯𐍶-𐨍𐍺𐨏𐨸-𐨿𐨺𐫥-𐫦𐴤-𐴧𐺫-𐽆𐺬-𐽐𐾂-𑁆𑁰𑁿𑂹𐾅-𑂺𑄀-𑄳𑄂-𑅳𑇊𑄴𑇀𑈵-𑈶𑋩-𑌻𑋪-𑌼𑍍𑍦-𑍬𑍰-𑑆𑑂𑓂𑍴𑑞-𑓃𑖿-𑗀𑘿𑚶-𑚷𑜫𑠹-𑠺𑤽-𑥃𑵂𑤾𑧠𑨴𑩇𑪙𑰿𑵄-𖫰𑵅𑶗-𖫴𖬰-𖿰𖬶-𛲞𖿱𝅥-𝅩𝅭-𝅲𝅻-𝆂𝆅-𝆋𝆪-𝆭𝉂-𝉄𞀀-𞀆𞀈-𞀘𞀛-𞀡𞀣-𞀤𞀦-𞀪𞄰-𞄶𞊮𞋬-𞣐𞋯-𞣖𞥄-𞥊][̀-͎͐-ͯ҃-֑҇-ֽֿׁ-ׂׄ-ׇׅؐ-ًؚ-ٰٟۖ-ۜ۟-ۤۧ-۪ۨ-ܑۭܰ-݊߫-߽߳ࠖ-࠙ࠛ-ࠣࠥ-ࠧࠩ-࡙࠭-࡛࢘-࢟࣊-ࣣ࣡-़्ࣿ॑-়਼઼଼఼্੍્୍்్ౕ॔৾-಼್഻ౖ-഼്්ุ-ฺ่-๋ຸ-຺່-໋༘-ཱ༹༙༵༷-ིེུ-ཽྀྂ-྄྆-့္࿆྇-်ႍ፝-᜔፟-᜕᜴្᤹ᢩ៝-᤻ᨗ-᩠ᨘ᩵-᩿᩼᪰-᪽ᪿ-᬴᭄ᫎ᭫-᮪᭳-᯦᮫᯲-᰷᯳᳐-᳔᳒-᳢᳠-᳨᳭᳴᳸-᳹᷀-᷿⃐-⃥⃜⃡-⃰⳯-⵿⳱ⷠ-〪ⷿ-゙〯-゚꙯ꙴ-꙽ꚞ-ꚟ꛰-꠆꠬꣄꛱꣠-꤫꣱-꦳꥓꧀꤭ꪰꪲ-ꪴꪷ-ꪸꪾ-꫶꯭ﬞ꪿꫁︠-𐇽𐋠︯𐍶-𐨍𐍺𐨏𐨸-𐨿𐨺𐫥-𐫦𐴤-𐴧𐺫-𐽆𐺬-𐽐𐾂-𑁆𑁰𑁿𑂹𐾅-𑂺𑄀-𑄳𑄂-𑅳𑇊𑄴𑇀𑈵-𑈶𑋩-𑌻𑋪-𑌼𑍍𑍦-𑍬𑍰-𑑆𑑂𑓂𑍴𑑞-𑓃𑖿-𑗀𑘿𑚶-𑚷𑜫𑠹-𑠺𑤽-𑥃𑵂𑤾𑧠𑨴𑩇𑪙𑰿𑵄-𖫰𑵅𑶗-𖫴𖬰-𖿰𖬶-𛲞𖿱𝅥-𝅩𝅭-𝅲𝅻-𝆂𝆅-𝆋𝆪-𝆭𝉂-𝉄𞀀-𞀆𞀈-𞀘𞀛-𞀡𞀣-𞀤𞀦-𞀪𞄰-𞄶𞊮𞋬-𞣐𞋯-𞣖𞥄-𞥊]*' AS uncomposed_2
), "flats_values" AS MATERIALIZED (
  SELECT
    row_number() OVER (ORDER BY CASE WHEN given._rowid_ IS NULL THEN json_extract('{}', ' ' || 'a view has no order of rows, so copy it into a table') ELSE given._rowid_ END) AS _row,
    row_number() OVER (ORDER BY CASE WHEN given._rowid_ IS NULL THEN json_extract('{}', ' ' || 'a view has no order of rows, so copy it into a table') ELSE given._rowid_ END) AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."area" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, CASE WHEN typeof(given."area") IN ('integer', 'real') OR (CAST(t AS NUMERIC) = t OR lower(t) IN ('inf', 'infinity', '+inf', '+infinity', '-inf', '-infinity')) THEN CAST(CASE WHEN typeof(given."area") IN ('integer', 'real') THEN given."area" ELSE replace(replace(lower(t), 'infinity', 'inf'), 'inf', '9e999') END AS REAL) END AS number FROM s0 LIMIT 1)
      SELECT CASE WHEN number IS NOT NULL THEN number WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(json_extract('{}', ' ' || 'area holds a cell that is not a plain number: ' || t) AS INTEGER) END FROM s1) AS "area",
    (WITH s0 AS (SELECT trim(CAST(given."balcony" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, lower(t) AS small FROM s0 LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."balcony") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."balcony") THEN CAST(json_extract('{}', ' ' || 'balcony holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN NULL WHEN small IN ('true', 't', 'yes', 'y', '1', '1.0') THEN 'yes' WHEN small IN ('false', 'f', 'no', 'n', '0', '0.0') THEN 'no' ELSE t END END FROM s1) AS "balcony"
  FROM "flats" AS given NOT INDEXED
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
    max(score, CAST('0' AS DOUBLE PRECISION)) AS prediction,
    CASE WHEN score > CAST('902.9200000000001' AS DOUBLE PRECISION) THEN 1 ELSE 0 END AS choice
  FROM "scores"
), "rules" AS MATERIALIZED (
  SELECT
    *,
    CASE max(0, abs(points_1), abs(points_2))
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
    CASE max(0, say_1, say_2) WHEN 0 THEN 0 WHEN say_1 THEN 1 WHEN say_2 THEN 2 END AS block_of_reason_1
  FROM "says"
), "reason_2" AS MATERIALIZED (
  SELECT
    *,
    CASE max(0, CASE WHEN 1 IN (block_of_reason_1) THEN 0 ELSE say_1 END, CASE WHEN 2 IN (block_of_reason_1) THEN 0 ELSE say_2 END) WHEN 0 THEN 0 WHEN CASE WHEN 1 IN (block_of_reason_1) THEN 0 ELSE say_1 END THEN 1 WHEN CASE WHEN 2 IN (block_of_reason_1) THEN 0 ELSE say_2 END THEN 2 END AS block_of_reason_2
  FROM "reason_1"
), "reason_3" AS MATERIALIZED (
  SELECT
    *,
    CASE max(0, CASE WHEN 1 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_1 END, CASE WHEN 2 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_2 END) WHEN 0 THEN 0 WHEN CASE WHEN 1 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_1 END THEN 1 WHEN CASE WHEN 2 IN (block_of_reason_1, block_of_reason_2) THEN 0 ELSE say_2 END THEN 2 END AS block_of_reason_3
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
