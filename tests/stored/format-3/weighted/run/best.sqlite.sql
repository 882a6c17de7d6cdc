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
), "loans_values" AS MATERIALIZED (
  SELECT
    row_number() OVER (ORDER BY CASE WHEN given._rowid_ IS NULL THEN json_extract('{}', ' ' || 'a view has no order of rows, so copy it into a table') ELSE given._rowid_ END) AS _row,
    row_number() OVER (ORDER BY CASE WHEN given._rowid_ IS NULL THEN json_extract('{}', ' ' || 'a view has no order of rows, so copy it into a table') ELSE given._rowid_ END) AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."debt" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, CASE WHEN typeof(given."debt") IN ('integer', 'real') OR (CAST(t AS NUMERIC) = t OR lower(t) IN ('inf', 'infinity', '+inf', '+infinity', '-inf', '-infinity')) THEN CAST(CASE WHEN typeof(given."debt") IN ('integer', 'real') THEN given."debt" ELSE replace(replace(lower(t), 'infinity', 'inf'), 'inf', '9e999') END AS REAL) END AS number FROM s0 LIMIT 1)
      SELECT CASE WHEN number IS NOT NULL THEN number WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(json_extract('{}', ' ' || 'debt holds a cell that is not a plain number: ' || t) AS INTEGER) END FROM s1) AS "debt",
    (WITH s0 AS (SELECT trim(CAST(given."job" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, lower(t) AS small FROM s0 LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."job") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."job") THEN CAST(json_extract('{}', ' ' || 'job holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>', 'NA') THEN NULL WHEN t IN ('steady', 'none') THEN t WHEN small IN ('steady') THEN 'steady' WHEN small IN ('none') THEN 'none' ELSE t END END FROM s1) AS "job"
  FROM "loans" AS given NOT INDEXED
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
    max(score_0, score_1) AS best,
    CASE max(score_0, score_1) WHEN score_0 THEN 0 WHEN score_1 THEN 1 END AS choice
  FROM "scores"
), "odds" AS MATERIALIZED (
  SELECT
    *,
    exp(max(score_0 - best, -700)) AS odds_0,
    exp(max(score_1 - best, -700)) AS odds_1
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
    CASE max(0, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_1, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_2, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_3, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_4, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_5, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_6, CASE choice WHEN 1 THEN 1 ELSE -1 END * points_7)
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
    CASE block_of_reason_1 WHEN 0 THEN '' WHEN 1 THEN 'job' WHEN 2 THEN 'debt' END AS reason_1,
    CASE block_of_reason_2 WHEN 0 THEN '' WHEN 1 THEN 'job' WHEN 2 THEN 'debt' END AS reason_2,
    CASE block_of_reason_3 WHEN 0 THEN '' WHEN 1 THEN 'job' WHEN 2 THEN 'debt' END AS reason_3
  FROM "reason_3"
)
SELECT answer._key AS "row", prediction, rule, share_0 AS "p_no", share_1 AS "p_yes", reason_1, reason_2, reason_3
FROM "answers" AS answer
ORDER BY answer._row;
