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
), "reviews_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    (WITH s0 AS (SELECT trim(CAST(given."review_id" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."review_id") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."review_id") THEN CAST(json_extract('{}', ' ' || 'review_id holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '%.%0' AND ltrim(t, '-') NOT LIKE '.%' AND rtrim(ltrim(CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END, '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END END FROM s0) AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."member_id" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."member_id") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."member_id") THEN CAST(json_extract('{}', ' ' || 'member_id holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '%.%0' AND ltrim(t, '-') NOT LIKE '.%' AND rtrim(ltrim(CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END, '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END END FROM s0) AS "review_member",
    (WITH s0 AS (SELECT trim(CAST(given."reviewed" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, t AS iso FROM s0 LIMIT 1), s2 AS (SELECT *, CASE WHEN length(iso) = 10 THEN iso || ' 00:00:00' WHEN substr(iso, 17, 1) = ':' THEN iso ELSE substr(iso, 1, 16) || ':00' || substr(iso, 17) END AS timed FROM s1 LIMIT 1), s3 AS (SELECT *, replace(substr(timed, 1, 19), 'T', ' ') AS moment, CASE WHEN substr(timed, 20) GLOB '.[0-9]*' THEN ltrim(substr(timed, 21), '0123456789') ELSE substr(timed, 20) END AS zone FROM s2 LIMIT 1)
      SELECT CASE WHEN CASE WHEN zone GLOB 'Z' OR zone GLOB '[-+][0-9][0-9]' OR zone GLOB '[-+][0-9][0-9]:[0-9][0-9]' OR zone GLOB '[-+][0-9][0-9][0-9][0-9]' OR zone = '' THEN CASE WHEN moment GLOB '[1-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9] [0-9][0-9]:[0-5][0-9]:[0-5][0-9]' THEN CAST('0' || substr(moment, 6, 2) AS INTEGER) BETWEEN 1 AND 12 AND CAST('0' || substr(moment, 12, 2) AS INTEGER) < 24 AND CAST('0' || substr(moment, 9, 2) AS INTEGER) BETWEEN 1 AND CASE WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) IN (4, 6, 9, 11) THEN 30 WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) <> 2 THEN 31 WHEN CAST('0' || substr(moment, 1, 4) AS INTEGER) % 4 = 0 AND (CAST('0' || substr(moment, 1, 4) AS INTEGER) % 100 > 0 OR CAST('0' || substr(moment, 1, 4) AS INTEGER) % 400 = 0) THEN 29 ELSE 28 END END END THEN CAST(replace(replace(replace(moment, '-', ''), ' ', ''), ':', '') AS BIGINT) / 1000000 WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(json_extract('{}', ' ' || 'reviewed holds a cell that is not an ISO date: ' || t) AS INTEGER) END FROM s3) AS "reviewed",
    (WITH s0 AS (SELECT trim(CAST(given."reviewed" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, t AS iso FROM s0 LIMIT 1), s2 AS (SELECT *, CASE WHEN length(iso) = 10 THEN iso || ' 00:00:00' WHEN substr(iso, 17, 1) = ':' THEN iso ELSE substr(iso, 1, 16) || ':00' || substr(iso, 17) END AS timed FROM s1 LIMIT 1), s3 AS (SELECT *, replace(substr(timed, 1, 19), 'T', ' ') AS moment, CASE WHEN substr(timed, 20) GLOB '.[0-9]*' THEN ltrim(substr(timed, 21), '0123456789') ELSE substr(timed, 20) END AS zone FROM s2 LIMIT 1)
      SELECT CASE WHEN CASE WHEN zone GLOB 'Z' OR zone GLOB '[-+][0-9][0-9]' OR zone GLOB '[-+][0-9][0-9]:[0-9][0-9]' OR zone GLOB '[-+][0-9][0-9][0-9][0-9]' OR zone = '' THEN CASE WHEN moment GLOB '[1-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9] [0-9][0-9]:[0-5][0-9]:[0-5][0-9]' THEN CAST('0' || substr(moment, 6, 2) AS INTEGER) BETWEEN 1 AND 12 AND CAST('0' || substr(moment, 12, 2) AS INTEGER) < 24 AND CAST('0' || substr(moment, 9, 2) AS INTEGER) BETWEEN 1 AND CASE WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) IN (4, 6, 9, 11) THEN 30 WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) <> 2 THEN 31 WHEN CAST('0' || substr(moment, 1, 4) AS INTEGER) % 4 = 0 AND (CAST('0' || substr(moment, 1, 4) AS INTEGER) % 100 > 0 OR CAST('0' || substr(moment, 1, 4) AS INTEGER) % 400 = 0) THEN 29 ELSE 28 END END END THEN (unixepoch(moment)) * 1000000 + CASE WHEN length(iso) = 10 THEN 86399999999 ELSE CAST('0' || substr(substr(substr(timed, 1, length(timed) - length(zone)), 21) || '000000', 1, 6) AS INTEGER) END WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(json_extract('{}', ' ' || 'reviewed holds a cell that is not an ISO date: ' || t) AS INTEGER) END FROM s3) AS "reviewed__time"
  FROM "reviews" AS given NOT INDEXED
), "members_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    (WITH s0 AS (SELECT trim(CAST(given."member_id" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."member_id") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."member_id") THEN CAST(json_extract('{}', ' ' || 'member_id holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '%.%0' AND ltrim(t, '-') NOT LIKE '.%' AND rtrim(ltrim(CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END, '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END END FROM s0) AS _key
  FROM "members" AS given NOT INDEXED
), "visits_values" AS MATERIALIZED (
  SELECT
    row_number() OVER () AS _row,
    row_number() OVER () AS _key,
    (WITH s0 AS (SELECT trim(CAST(given."member_id" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1)
      SELECT CASE WHEN t GLOB '*[^ -ÿ]*' AND (t GLOB (SELECT uncomposed_0 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_1 FROM _gelog_characters) OR t GLOB (SELECT uncomposed_2 FROM _gelog_characters)) OR typeof(given."member_id") = 'real' AND (t LIKE '%e%' OR CAST(t AS REAL) <> given."member_id") THEN CAST(json_extract('{}', ' ' || 'member_id holds a cell that must be stored as text, in Unicode''s form NFC: ' || t) AS TEXT) ELSE CASE WHEN t IN ('', '?', 'N/A', 'n/a', '#N/A', 'NULL', 'NaN', '<NA>') THEN NULL WHEN t LIKE '%.%0' AND ltrim(t, '-') NOT LIKE '.%' AND rtrim(ltrim(CASE WHEN t LIKE '-%' THEN substr(t, 2) ELSE t END, '0123456789'), '0') = '.' THEN rtrim(rtrim(t, '0'), '.') ELSE t END END FROM s0) AS "visit_member",
    (WITH s0 AS (SELECT trim(CAST(given."came" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, t AS iso FROM s0 LIMIT 1), s2 AS (SELECT *, CASE WHEN length(iso) = 10 THEN iso || ' 00:00:00' WHEN substr(iso, 17, 1) = ':' THEN iso ELSE substr(iso, 1, 16) || ':00' || substr(iso, 17) END AS timed FROM s1 LIMIT 1), s3 AS (SELECT *, replace(substr(timed, 1, 19), 'T', ' ') AS moment, CASE WHEN substr(timed, 20) GLOB '.[0-9]*' THEN ltrim(substr(timed, 21), '0123456789') ELSE substr(timed, 20) END AS zone FROM s2 LIMIT 1)
      SELECT CASE WHEN CASE WHEN zone GLOB 'Z' OR zone GLOB '[-+][0-9][0-9]' OR zone GLOB '[-+][0-9][0-9]:[0-9][0-9]' OR zone GLOB '[-+][0-9][0-9][0-9][0-9]' OR zone = '' THEN CASE WHEN moment GLOB '[1-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9] [0-9][0-9]:[0-5][0-9]:[0-5][0-9]' THEN CAST('0' || substr(moment, 6, 2) AS INTEGER) BETWEEN 1 AND 12 AND CAST('0' || substr(moment, 12, 2) AS INTEGER) < 24 AND CAST('0' || substr(moment, 9, 2) AS INTEGER) BETWEEN 1 AND CASE WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) IN (4, 6, 9, 11) THEN 30 WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) <> 2 THEN 31 WHEN CAST('0' || substr(moment, 1, 4) AS INTEGER) % 4 = 0 AND (CAST('0' || substr(moment, 1, 4) AS INTEGER) % 100 > 0 OR CAST('0' || substr(moment, 1, 4) AS INTEGER) % 400 = 0) THEN 29 ELSE 28 END END END THEN CAST(replace(replace(replace(moment, '-', ''), ' ', ''), ':', '') AS BIGINT) / 1000000 WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(json_extract('{}', ' ' || 'came holds a cell that is not an ISO date: ' || t) AS INTEGER) END FROM s3) AS "came",
    (WITH s0 AS (SELECT trim(CAST(given."came" AS TEXT), (SELECT spaces FROM _gelog_characters)) AS t LIMIT 1), s1 AS (SELECT *, t AS iso FROM s0 LIMIT 1), s2 AS (SELECT *, CASE WHEN length(iso) = 10 THEN iso || ' 00:00:00' WHEN substr(iso, 17, 1) = ':' THEN iso ELSE substr(iso, 1, 16) || ':00' || substr(iso, 17) END AS timed FROM s1 LIMIT 1), s3 AS (SELECT *, replace(substr(timed, 1, 19), 'T', ' ') AS moment, CASE WHEN substr(timed, 20) GLOB '.[0-9]*' THEN ltrim(substr(timed, 21), '0123456789') ELSE substr(timed, 20) END AS zone FROM s2 LIMIT 1)
      SELECT CASE WHEN CASE WHEN zone GLOB 'Z' OR zone GLOB '[-+][0-9][0-9]' OR zone GLOB '[-+][0-9][0-9]:[0-9][0-9]' OR zone GLOB '[-+][0-9][0-9][0-9][0-9]' OR zone = '' THEN CASE WHEN moment GLOB '[1-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9] [0-9][0-9]:[0-5][0-9]:[0-5][0-9]' THEN CAST('0' || substr(moment, 6, 2) AS INTEGER) BETWEEN 1 AND 12 AND CAST('0' || substr(moment, 12, 2) AS INTEGER) < 24 AND CAST('0' || substr(moment, 9, 2) AS INTEGER) BETWEEN 1 AND CASE WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) IN (4, 6, 9, 11) THEN 30 WHEN CAST('0' || substr(moment, 6, 2) AS INTEGER) <> 2 THEN 31 WHEN CAST('0' || substr(moment, 1, 4) AS INTEGER) % 4 = 0 AND (CAST('0' || substr(moment, 1, 4) AS INTEGER) % 100 > 0 OR CAST('0' || substr(moment, 1, 4) AS INTEGER) % 400 = 0) THEN 29 ELSE 28 END END END THEN (unixepoch(moment)) * 1000000 + CASE WHEN length(iso) = 10 THEN 86399999999 ELSE CAST('0' || substr(substr(substr(timed, 1, length(timed) - length(zone)), 21) || '000000', 1, 6) AS INTEGER) END WHEN t IS NULL OR trim(t, '-') = '' OR lower(t) IN ('?', '–', '—', '.', 'na', 'n/a', 'n.a.', '<na>', 'nan', '-nan', 'nat', 'null', 'none', 'missing', 'unknown', '\n', '#n/a', '#div/0!', '#value!', '#ref!', '#name?', '#num!') THEN NULL ELSE CAST(json_extract('{}', ' ' || 'came holds a cell that is not an ISO date: ' || t) AS INTEGER) END FROM s3) AS "came__time"
  FROM "visits" AS given NOT INDEXED
), "history_1_rows" AS MATERIALIZED (
  SELECT
    *,
    row_number() OVER (ORDER BY owner, t, v) AS place
  FROM (SELECT j1._row AS owner, own."came__time" AS t, 0 AS v
  FROM "visits_values" AS own
  LEFT JOIN "members_values" AS j1 ON j1._key = own."visit_member"
  WHERE own."came__time" IS NOT NULL) AS found
  WHERE owner IS NOT NULL AND v IS NOT NULL
), "history_1_running" AS MATERIALIZED (
  SELECT
    place,
    t,
    v,
    count(*) OVER w AS n,
    min(t) OVER w AS t_first
  FROM "history_1_rows" WINDOW w AS (PARTITION BY owner ORDER BY place ROWS UNBOUNDED PRECEDING)
), "history_1_at_cutoff" AS MATERIALIZED (
  SELECT
    _row,
    max(CASE slot WHEN 0 THEN place END) AS at_0,
    max(CASE slot WHEN 1 THEN place END) AS at_1
  FROM (SELECT _row, slot, max(place) OVER (PARTITION BY owner ORDER BY t, slot ROWS UNBOUNDED PRECEDING) AS place
  FROM (SELECT CAST(NULL AS BIGINT) AS _row, owner, t, -1 AS slot, place FROM "history_1_rows"
    UNION ALL SELECT own._row, j1._row, own."reviewed__time" - 0, 0, 0 FROM "reviews_values" AS own
  LEFT JOIN "members_values" AS j1 ON j1._key = own."review_member" WHERE own."reviewed__time" IS NOT NULL
    UNION ALL SELECT own._row, j1._row, own."reviewed__time" - 2592000000000, 1, 0 FROM "reviews_values" AS own
  LEFT JOIN "members_values" AS j1 ON j1._key = own."review_member" WHERE own."reviewed__time" IS NOT NULL) AS mixed) AS placed
  WHERE slot >= 0 GROUP BY _row
), "history_1" AS MATERIALIZED (
  SELECT
    r.*,
    (coalesce(j2.n, 0) - coalesce(j3.n, 0)) AS "_1_count_visits_last_30_days"
  FROM "reviews_values" AS own
  LEFT JOIN "history_1_at_cutoff" AS j1 ON j1._row = own._row
  LEFT JOIN "history_1_running" AS j2 ON j2.place = j1.at_0
  LEFT JOIN "history_1_running" AS j3 ON j3.place = j1.at_1
  JOIN "reviews_values" AS r ON r._row = own._row
), "rules" AS MATERIALIZED (
  SELECT
    _row,
    _key,
    CASE
    WHEN r."_1_count_visits_last_30_days" <= 0 THEN 1
    ELSE 0
  END AS rule
  FROM "history_1" AS r
), "answers" AS MATERIALIZED (
  SELECT
    *,
    CASE rule WHEN 0 THEN 'no' WHEN 1 THEN 'yes' END AS prediction,
    CASE rule WHEN 0 THEN CAST('0.99' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.019230769230769232' AS DOUBLE PRECISION) END AS share_0,
    CASE rule WHEN 0 THEN CAST('0.01' AS DOUBLE PRECISION) WHEN 1 THEN CAST('0.9807692307692307' AS DOUBLE PRECISION) END AS share_1
  FROM "rules"
)
SELECT answer._key AS "review_id", prediction, rule, share_0 AS "p_no", share_1 AS "p_yes"
FROM "answers" AS answer
ORDER BY answer._row;
