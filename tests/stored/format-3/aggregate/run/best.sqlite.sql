-- The rules of best.pl, for SQLite.
-- The first rule that holds gives the answer. Rule 0 is the default.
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
), "members_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    (WITH s0 AS (SELECT trim(CAST(given."member_id" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."member_id") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."member_id") THEN CAST(json_extract('{}', ' ' || 'member_id holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '%.%0' AND ltrim(t, '-') NOT LIKE '.%' AND rtrim(ltrim(CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END, '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END END FROM s0) AS _key
  FROM "members" AS given NOT INDEXED
), "visits_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    (WITH s0 AS (SELECT trim(CAST(given."visit_id" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."visit_id") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."visit_id") THEN CAST(json_extract('{}', ' ' || 'visit_id holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '%.%0' AND ltrim(t, '-') NOT LIKE '.%' AND rtrim(ltrim(CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END, '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END END FROM s0) AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."member_id" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."member_id") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."member_id") THEN CAST(json_extract('{}', ' ' || 'member_id holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '%.%0' AND ltrim(t, '-') NOT LIKE '.%' AND rtrim(ltrim(CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END, '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END END FROM s0) AS "visit_member"
  FROM "visits" AS given NOT INDEXED
), "related_1" AS MATERIALIZED (
  SELECT
    r._row,
    count(1) AS "_1_count_visits"
  FROM "members_values" AS r, "visits_values" AS r1
  WHERE r1."visit_member" = r._key
  GROUP BY r._row
), "aggregates" AS MATERIALIZED (
  SELECT
    r.*,
    coalesce(g1."_1_count_visits", 0) AS "_1_count_visits"
  FROM "members_values" AS r
  LEFT JOIN "related_1" AS g1 ON g1._row = r._row
), "rules" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE
    WHEN r."_1_count_visits" > 2 THEN 1
    ELSE 0
  END AS rule
  FROM "aggregates" AS r
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE rule WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END AS prediction,
    CASE rule WHEN 0 THEN CAST('0.9705882352941176' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.018518518518518517' AS DOUBLE PRECISION) END AS share_0,
    CASE rule WHEN 0 THEN CAST('0.029411764705882353' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.9814814814814815' AS DOUBLE PRECISION) END AS share_1
  FROM "rules"
)
SELECT answer._key AS "member_id", prediction, rule, share_0 AS "p_no", share_1 AS "p_yes"
FROM "answers" AS answer
ORDER BY answer._row;
