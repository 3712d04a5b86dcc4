-- Makes a role that can read this database and cannot write to it. For PostgreSQL 13 and later.
--
--   psql -d DATABASE -v readonly_password=PASSWORD -f readonly-setup.sql
--
--   -v readonly_role=NAME   the role to make (default: xpert_readonly)
--   -v schemas=a,b          the schemas to open, spelled exactly (default, on the first run: public)
--   -v hide=s.t,s.t.c       tables and columns to close
--   -v open=s.t,s.t.c,s.*   what to open that would stay closed. A column that looks secret opens only by its own name.
--   -v monitor=on           also grant what the tool diagnose needs
--
-- Run it as a superuser, or as the tables' owner with CREATEROLE. It is one transaction and creates nothing but the role.
-- It leaves closed the columns that look secret, and each way round a closed column or round row security.
-- A later run opens only new schemas and what "open" names, closes what it finds, and sets the password if given one.
--
-- Only step 7 touches other roles. Every role has PUBLIC's rights, so where PUBLIC may write or read what is closed, the
-- right is taken from PUBLIC and given to the other roles by name. Each such change is printed with the command that undoes it.

\set ON_ERROR_STOP on
\set ECHO none
\set QUIET on
\set VERBOSITY default
\set SHOW_CONTEXT never

\if :{?readonly_password} \else \set readonly_password '' \endif
\if :{?readonly_role} \else \set readonly_role xpert_readonly \endif
\if :{?schemas} \else \set schemas pg_unset \endif
\if :{?hide} \else \set hide '' \endif
\if :{?open} \else \set open '' \endif
\if :{?monitor} \else \set monitor off \endif

BEGIN;

DO $begin$
DECLARE
  setting text[];
BEGIN
  IF pg_catalog.current_setting('server_version_num')::int < 130000 THEN
    RAISE 'Setup needs PostgreSQL 13 or later, and this server is %. Nothing was changed.', current_setting('server_version');
  END IF;
  SET LOCAL search_path = pg_catalog, pg_temp;
  SET LOCAL standard_conforming_strings = on;
  SET LOCAL password_encryption = 'scram-sha-256';
  SET LOCAL jit = off;
  -- A GRANT or REVOKE that lacks the right only warns, so outcomes are read from the catalog instead.
  SET LOCAL client_min_messages = error;

  -- Keep the password out of the server's log and statistics, if the role running this may.
  FOREACH setting SLICE 1 IN ARRAY '{{log_statement, none}, {log_min_error_statement, panic}, {log_min_duration_statement, -1},
      {log_min_duration_sample, -1}, {pg_stat_statements.track_utility, off}, {pgaudit.log, none}}'::text[] LOOP
    BEGIN
      PERFORM set_config(name, setting[2], true) FROM (SELECT name FROM pg_settings) known WHERE name = setting[1];
    EXCEPTION WHEN insufficient_privilege THEN
      NULL;
    END;
  END LOOP;
END
$begin$;

-- psql does not fill in variables inside a DO block, so they travel as a setting that ends with the transaction.
SELECT set_config('pgreadonly.variables', jsonb_build_object(
  'password', :'readonly_password'::text, 'role', :'readonly_role'::text, 'schemas', nullif(:'schemas', 'pg_unset'),
  'hide', :'hide'::text, 'open', :'open'::text, 'monitor', :'monitor'::boolean)::text, true) IS NULL AS ignored \gset

DO $setup$
DECLARE
  -- The names of columns that look secret. The server hides values by this same list.
  -- A name is read as words, whatever its case, digits and separators. An underscore in a term is optional.
  --   anywhere, ending   a term at any place, or at the end, of the name
  --   word, alone        a term that is the last word, or the only one
  --   form               may follow any term: token_hash
  --   detail             after an "anywhere" term, makes the name ordinary: password_changed_at
  --   question, except   make the name ordinary, before a term or as its end
  --   #                  the term counts in a column of a number_type too. No term counts for a plain_type.
  secret_names CONSTANT text := $secret_names$
    anywhere: #pass_word passwd pass_phrase #pass_code passwort kennwort mot_de_passe contrase wachtwoord
    anywhere: api_key api_token api_secret access_token refresh_token auth_token bearer_token client_secret
    anywhere: secret_key private_key priv_key #card_number #social_security_number #passport_number
    ending: token secret secrets credential credentials #pwd pswd psswd
    ending: user_pass admin_pass root_pass login_pass account_pass db_pass sql_pass smtp_pass mail_pass ftp_pass proxy_pass wifi_pass
    ending: access_key auth_key signing_key encryption_key decryption_key crypto_key master_key session_key ssh_key shared_key
    ending: hmac_key license_key licence_key recovery_key reset_key activation_key service_account_key service_role_key
    ending: hashed_pass encrypted_pass user_pw admin_pw app_key consumer_key deploy_key aes_key fernet_key openai_key stripe_key
    ending: totp_key totp_seed otp_key otp_seed mfa_key seed_phrase recovery_phrase security_answer secret_answer
    ending: remember_digest reset_digest activation_digest key_hash key_digest hashed_key encrypted_key
    ending: connection_string connection_uri conn_string conn_str database_url database_uri db_url db_uri sqlalchemy_uri
    ending: authentication_string authorization_header auth_header session_cookie auth_cookie code_verifier
    ending: most_common_vals most_common_elems histogram_bounds
    ending: #backup_code #backup_codes #recovery_code #recovery_codes #reset_code #verification_code #security_code #secret_code
    ending: #mfa_code #two_factor_code #card_pin #user_pin
    ending: #credit_card #debit_card #card_num #card_no #card_nbr #card_nr #card_pan #cvv #cvc #card_verification
    ending: #primary_account_number #bank_account_number #bank_account_no iban
    ending: #ssn #social_security #social_insurance #national_insurance #national_id #national_identity #national_identifier
    ending: #national_identification passport passport_id drivers_license driver_license driving_license drivers_licence driver_licence
    ending: driving_licence driver_s_license tax_id #tax_id_number #taxpayer_id #tax_identification #tax_file_number
    ending: #government_id #citizen_id #identity_card #id_card #nhs_number #aadhaar #aadhar #personnummer #pesel codice_fiscale
    word: #pin #otp totp pw salt jwt psk dsn senha creds #cc_number #cc_num #cc_no #ccn #itin ni_number nino nric #cpf #dni curp #bsn
    alone: pass tokens #pan #sin #tin mnemonic cookie cookies authorization
    form: hash hashed digest salt salted enc encrypted crypt crypted cipher ciphertext plain plaintext clear cleartext raw text
    form: value val string str data json blob bytes hex base b md sha bcrypt pem code key number num no nbr nr full old new current v fa
    detail: id uuid at on by date time timestamp ts count length len type kind name label description status state version
    detail: changed change updated modified created set sent used last expires expiry expiration expired age ttl lifetime valid
    detail: required enabled verified policy rule strength attempt algorithm algo method format scheme scope prefix less
    detail: reset_at reset_date reset_required url path file country issuer owner masked flag min max fingerprint
    question: has is needs requires uses
    except: page_token first_token per_token base_token quote_token change_password top_secret trade_secret assn map_pin
    except: public_key_hash cache_key_hash
    number_type: smallint integer bigint numeric
    plain_type: boolean bit date time timestamp interval real double money oid inet cidr point
    plain_type: daterange tsrange tstzrange geometry geography vector
  $secret_names$;

  -- What role $1 must not read, given secret_names ($2), the hidden and opened names ($3) and the relations that are
  -- about to be opened ($4). One row a relation, with the columns that are closed and those that are kept. doctor runs it too.
  closed_query CONSTANT text := $closed$
    WITH RECURSIVE relations AS (
      SELECT oid, relkind, relnamespace, relrowsecurity,
             coalesce((SELECT option_value::boolean FROM pg_options_to_table(reloptions) WHERE option_name = 'security_invoker'), false) AS invoker
      FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'
    ), columns AS (
      SELECT attrelid AS relation, attnum, attname, atttypid FROM pg_attribute
      WHERE attnum > 0 AND NOT attisdropped AND attrelid IN (SELECT oid FROM relations)
    ), lineage (ancestor, relation) AS (
      SELECT oid, oid FROM relations
      UNION SELECT ancestor, inhrelid FROM lineage JOIN pg_inherits ON inhparent = relation
    ), named AS (
      SELECT l.relation, n.attname, n.hidden
      FROM jsonb_to_recordset($3::jsonb) AS n (relation oid, attname name, hidden boolean)
      JOIN lineage l ON l.ancestor = n.relation AND (l.relation = n.relation OR n.hidden OR n.attname IS NOT NULL)

    -- Columns that look secret.
    ), terms AS MATERIALIZED (
      SELECT jsonb_object_agg(heading, '(?:' || pattern || ')') AS t FROM (
        SELECT heading, string_agg(replace(term[2], '_', '_?'), '|') AS pattern
        FROM regexp_matches($2::text, '(\w+):(.*)', 'gn') line, regexp_matches(line[2], '(#?)(\S+)', 'g') term,
             unnest(ARRAY[line[1], CASE term[1] WHEN '#' THEN 'number' END]) heading
        WHERE heading IS NOT NULL GROUP BY heading) AS lists
    ), patterns AS MATERIALIZED (
      SELECT t->>'anywhere' AS anywhere,
             format('%ss?(?:.*_)?%s+s?_', t->>'anywhere', t->>'detail') AS detail,
             format('(?:%s|%s|_%s|^_(?:%5$s_)*%4$s)(?:_?%5$s)*_$', t->>'anywhere', t->>'ending', t->>'word', t->>'alone', t->>'form') AS ending,
             format('%s(?:_?%s)*_$', t->>'number', t->>'form') AS number,
             format('_%s(?:_|%s|%s)|_%s_$', t->>'question', t->>'anywhere', t->>'ending', t->>'except') AS ordinary,
             format('^%s\M', t->>'number_type') AS number_type, format('^%s\M', t->>'plain_type') AS plain_type
      FROM terms
    ), spellings AS MATERIALIZED (
      SELECT regexp_replace(lower(regexp_replace('_' || attname || '_', '(?<=[a-z])(?=[A-Z])|(?=[A-Z][a-z])', '_', 'g')),
                            '[^a-z]+', '_', 'g') AS words, array_agg(attname) AS attnames
      FROM (SELECT DISTINCT attname FROM columns) AS names GROUP BY 1
    ), suspects AS MATERIALIZED (
      SELECT unnest(attnames) AS attname, words ~ number AS as_number, number_type, plain_type FROM spellings, patterns
      WHERE CASE WHEN words ~ ending THEN words !~ ordinary WHEN words ~ anywhere THEN words !~ detail AND words !~ ordinary END
    ), secrets AS (
      SELECT relation, attname FROM columns JOIN suspects USING (attname)
      JOIN pg_type t ON t.oid = atttypid, format_type(coalesce(nullif(typbasetype, 0), atttypid), NULL) AS base_type
      WHERE base_type !~ plain_type AND (as_number OR base_type !~ number_type)

    -- The columns that each view reads; 0 is the whole row. pg_depend omits whole rows, so the stored query is read too.
    ), rules AS (
      SELECT w.oid, ev_class AS reader, ev_action FROM pg_rewrite w WHERE ev_type = '1' AND ev_class IN (SELECT oid FROM relations)
    ), stored_reads (reader, relation, attnum) AS (
      SELECT reader, split_part(entry, ' ', 1)::oid, selected::int - 7
      FROM rules, unnest((string_to_array(ev_action::text, ' :relid '))[2:]) entry,
           unnest(string_to_array(substring(entry FROM ':selectedCols \(b ([\d ]+)\)'), ' ')) selected
      UNION
      SELECT reader, refobjid, nullif(refobjsubid, 0) FROM rules
      JOIN pg_depend ON (classid, objid, refclassid) = ('pg_rewrite'::regclass, rules.oid, 'pg_class'::regclass) AND refobjid <> reader
    -- A view also shows what its SECURITY DEFINER functions read, and a materialized view what any of its functions read.
    -- That is taken to be the whole of each relation that a body names.
    ), feeding (reader, source, is_stored) AS (
      SELECT oid, oid, relkind = 'm' FROM relations WHERE relkind IN ('v', 'm')
      UNION SELECT f.reader, s.relation, true FROM feeding f JOIN stored_reads s ON s.reader = f.source AND is_stored
    ), mentions (reader, word) AS (
      SELECT f.reader, lower(p.proname) FROM feeding f JOIN rules ON rules.reader = f.source
      JOIN pg_depend ON (classid, objid, refclassid) = ('pg_rewrite'::regclass, rules.oid, 'pg_proc'::regclass)
      JOIN pg_proc p ON p.oid = refobjid AND (is_stored OR prosecdef)
      UNION
      SELECT reader, regexp_split_to_table(lower(coalesce(nullif(prosrc, ''), pg_get_functiondef(p.oid))), '\W+') COLLATE "C"
      FROM mentions JOIN pg_proc p ON lower(proname) = word AND p.oid >= 16384 AND prokind = 'f'
      WHERE NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_proc'::regclass, p.oid, 'e'))
    ), reads AS (
      TABLE stored_reads
      UNION ALL SELECT reader, c.oid, 0 FROM mentions JOIN pg_class c ON lower(relname) = word AND c.oid <> reader

    -- What was closed before: the role may use the schema, and cannot read the relation or some of its columns.
    ), withheld AS MATERIALIZED (
      SELECT c.oid, has_any_column_privilege($1::oid, c.oid, 'SELECT') AS in_part FROM pg_class c
      WHERE c.oid IN (SELECT relation FROM reads EXCEPT SELECT unnest($4::oid[]))
        AND NOT has_table_privilege($1::oid, c.oid, 'SELECT') AND NOT relispartition AND relkind IN ('r', 'p', 'v', 'm', 'f')
      UNION
      SELECT oid, has_any_column_privilege($1::oid, oid, 'SELECT') FROM pg_class
      WHERE oid IN (SELECT oid FROM relations EXCEPT SELECT unnest($4::oid[])) AND relhassubclass
        AND NOT has_table_privilege($1::oid, oid, 'SELECT') AND NOT relispartition
    ), closed_columns AS (
      (SELECT relation, attname FROM secrets
       UNION
       SELECT coalesce(l.relation, w.oid), attname FROM withheld w JOIN pg_attribute ON attrelid = w.oid AND attnum > 0
       LEFT JOIN lineage l ON l.ancestor = w.oid
       WHERE in_part AND NOT has_column_privilege($1::oid, w.oid, attnum, 'SELECT')
       EXCEPT SELECT relation, attname FROM named WHERE NOT hidden)
      UNION SELECT relation, attname FROM named WHERE hidden AND attname IS NOT NULL

    -- Whole relations, and the views over them at any depth. A relation with row security, and a view that reads one
    -- with its caller's rights, stay open. They are here because what reads them may not.
    ), spread (relation, reason, cause) AS (
      SELECT relation, 'hide', NULL::oid FROM named WHERE hidden AND attname IS NULL
      UNION
      SELECT coalesce(l.relation, w.oid), CASE WHEN l.relation <> w.oid THEN 'reaches' ELSE 'withheld' END, w.oid
      FROM withheld w JOIN pg_class c USING (oid) LEFT JOIN lineage l ON l.ancestor = w.oid
      WHERE NOT in_part AND (w.oid < 16384 OR relnamespace IN (SELECT oid FROM pg_namespace, aclexplode(nspacl) WHERE grantee = $1::oid))
        -- A parent is closed for its child's row security, and the child not for that.
        AND (c.relrowsecurity OR coalesce(l.relation, 0) NOT IN (SELECT oid FROM relations WHERE relrowsecurity))
      UNION
      SELECT reader, 'reaches', relation FROM reads JOIN (
        SELECT relation, unnest(ARRAY[0, attnum]) AS attnum FROM closed_columns JOIN pg_attribute USING (attname) WHERE attrelid = relation
      ) AS closed USING (relation, attnum)
      UNION
      SELECT relation, CASE relation WHEN ancestor THEN 'has policies' ELSE 'skips policies' END, ancestor
      FROM lineage JOIN relations ON oid = ancestor AND relrowsecurity
      UNION
      SELECT ancestor, 'skips policies', relation FROM lineage
      JOIN relations child ON child.oid = relation AND child.relrowsecurity
      JOIN relations parent ON parent.oid = ancestor AND NOT parent.relrowsecurity
      UNION
      SELECT reader, CASE WHEN reason IN ('hide', 'withheld', 'reaches') THEN 'reaches'
                          WHEN reason = 'has policies' AND invoker OR reason = 'obeys policies' AND relkind = 'v' THEN 'obeys policies'
                          ELSE 'skips policies' END, coalesce(cause, relation)
      FROM spread JOIN (SELECT DISTINCT reader, relation FROM reads) AS edges USING (relation) JOIN relations ON oid = reader
    ), closed_relations AS (
      SELECT DISTINCT ON (relation) * FROM spread
      WHERE reason = 'hide' OR reason IN ('reaches', 'skips policies')
        AND relation NOT IN (SELECT relation FROM named WHERE NOT hidden AND attname IS NULL)
      ORDER BY relation, reason = 'reaches', reason, cause
    ), verdicts AS (
      SELECT relation, attnum, attname, reason, cause, s.relation IS NOT NULL AND c.relation IS NOT NULL AS secret,
             c.relation IS NOT NULL OR reason IS NOT NULL AND (relation, attname) NOT IN (
               SELECT relation, attname FROM named WHERE NOT hidden AND attname IS NOT NULL) AS closed
      FROM (SELECT relation FROM closed_relations UNION SELECT relation FROM closed_columns WHERE relation >= 16384) AS affected
      LEFT JOIN closed_relations USING (relation) LEFT JOIN columns USING (relation)
      LEFT JOIN closed_columns c USING (relation, attname) LEFT JOIN secrets s USING (relation, attname)
    )
    SELECT relation, coalesce(reason, 'columns') AS reason, cause,
           coalesce(array_agg(attname ORDER BY attnum) FILTER (WHERE closed AND attname IS NOT NULL), '{}') AS closed,
           coalesce(array_agg(attname ORDER BY attnum) FILTER (WHERE NOT closed), '{}') AS kept,
           coalesce(array_agg(attname ORDER BY attnum) FILTER (WHERE secret), '{}') AS secret
    FROM verdicts GROUP BY relation, reason, cause
  $closed$;

  -- The schemas where the next partition, child or view could be a way round row security or round what is closed, given
  -- the rows of closed_query. doctor runs it too.
  guarded_query CONSTANT text := $guarded$
    SELECT DISTINCT relnamespace FROM pg_class c LEFT JOIN closures ON relation = c.oid
    WHERE relrowsecurity OR reason = 'skips policies' OR reason IS NOT NULL AND (relkind = 'p' OR relhassubclass OR relispartition)
  $guarded$;

  -- The schemas of the extensions whose types are in the columns that role $1 can read. Without USAGE there, and a place
  -- on the search path, a type's operators are silently passed over: citext compares as text. doctor runs it too.
  extensions_query CONSTANT text := $extensions$
    WITH RECURSIVE used (oid) AS (
      SELECT atttypid FROM pg_attribute a JOIN pg_class c ON c.oid = attrelid
      WHERE atttypid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f') AND has_schema_privilege($1::oid, relnamespace, 'USAGE')
        AND has_column_privilege($1::oid, attrelid, attnum, 'SELECT')
      UNION
      SELECT unnest(ARRAY[typbasetype, typelem] || ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = typrelid
                                                         UNION SELECT rngsubtype FROM pg_range WHERE rngtypid = t.oid))
      FROM used JOIN pg_type t USING (oid)
    )
    SELECT DISTINCT n.oid, nspname FROM used
    JOIN pg_depend ON (classid, objid, deptype) = ('pg_type'::regclass, used.oid, 'e')
    JOIN pg_extension e ON e.oid = refobjid JOIN pg_namespace n ON n.oid = extnamespace AND nspname <> 'pg_catalog'
  $extensions$;

  -- The settings with which role $1 logs in to this database, and whether each is the role's own. doctor runs it too.
  settings_query CONSTANT text := $settings$
    SELECT DISTINCT ON (1) lower(split_part(setting, '=', 1)) AS name, substring(setting FROM '=(.*)') AS value, setrole <> 0 AS own
    FROM pg_db_role_setting, unnest(setconfig) AS setting
    WHERE setrole IN (0, $1::oid) AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
    ORDER BY 1, setrole DESC, setdatabase DESC
  $settings$;

  marker    CONSTANT text := $marker$Read-only role made by pgreadonly setup$marker$;
  variables CONSTANT jsonb := current_setting('pgreadonly.variables');
  role_name CONSTANT text := variables->>'role';
  password  CONSTANT text := variables->>'password';
  monitor   CONSTANT boolean := variables->>'monitor';
  -- How the one who runs this spells an option.
  option      CONSTANT text := CASE WHEN variables ? 'flags' THEN '--%s %s' ELSE '-v %s=%s' END;
  role_option CONSTANT text := format(option, CASE WHEN variables ? 'flags' THEN 'role' ELSE 'readonly_role' END, 'NAME');
  this_database CONSTANT oid := (SELECT oid FROM pg_database WHERE datname = current_database());
  -- System schemas cannot be opened: pg_catalog holds the password hashes.
  schemas   CONSTANT text[] := ARRAY(SELECT nspname FROM pg_namespace
                                     WHERE nspname !~ '^pg_' AND nspname <> 'information_schema' ORDER BY 1);
  role_id   oid := (SELECT oid FROM pg_roles WHERE rolname = role_name);
  first_run CONSTANT boolean := NOT EXISTS (
    SELECT FROM pg_shdepend WHERE refobjid = role_id AND deptype = 'a'
      AND (dbid = this_database OR (classid, objid) = ('pg_database'::regclass, this_database)));
  -- The schemas of earlier runs. USAGE alone on an extension's schema does not count.
  earlier   CONSTANT text[] := ARRAY(
    SELECT DISTINCT nspname FROM pg_shdepend
    LEFT JOIN pg_class c ON (classid, objid) = ('pg_class'::regclass, c.oid)
    LEFT JOIN pg_default_acl d ON (classid, objid) = ('pg_default_acl'::regclass, d.oid)
    JOIN pg_namespace n ON n.oid = coalesce(relnamespace, defaclnamespace, CASE
      WHEN classid = 'pg_namespace'::regclass AND objid NOT IN (SELECT extnamespace FROM pg_extension) THEN objid END)
    WHERE (dbid, refobjid, deptype) = (this_database, role_id, 'a'));
  wanted    text[];  -- the schemas asked for
  opened    text[];  -- the schemas that this run opens
  opening   oid[];   -- the relations that this run opens, apart from what is closed
  named     jsonb;   -- what "hide" and "open" name
  closures  jsonb;   -- the rows of closed_query
  guarded   oid[];   -- the rows of guarded_query, which get no default privileges
  closing   oid[] := '{}';   -- the closed relations that it was about to read, or could
  regrants  text[] := '{}';
  report    text[] := '{}';
  refused   text[] := '{}';
  item      record;
  list      text;
BEGIN
  -- 1. Check the input.

  IF password = '' AND role_id IS NULL THEN
    RAISE 'The role needs a password. Nothing was changed.' USING HINT = 'Add -v readonly_password=PASSWORD.';
  ELSIF password ~ '^(md5[0-9a-f]{32}$|SCRAM-SHA-256\$)' THEN
    RAISE 'PostgreSQL would take this password for a hash. Nothing was changed.' USING HINT = 'Give the password itself.';
  ELSIF role_name = '' OR role_name <> role_name::name::text THEN
    RAISE 'The role''s name must be 1 to 63 bytes long. Nothing was changed.';
  END IF;

  wanted := CASE WHEN variables->>'schemas' IS NOT NULL THEN regexp_split_to_array(trim(variables->>'schemas'), '\s*,\s*')
                 WHEN first_run THEN coalesce((SELECT array_agg(name) FROM unnest(schemas) AS name WHERE ARRAY[name, format('"%s"', name)]
                                               && regexp_split_to_array(trim(variables->>'path'), '\s*,\s*')), '{public}')
                 ELSE '{}' END;
  SELECT string_agg(format('"%s"', name), ', ') INTO list FROM unnest(wanted) AS name WHERE name <> ALL (schemas);
  IF list IS NOT NULL THEN
    RAISE 'There is no schema % to open. Nothing was changed.', list
      USING HINT = format('Set %s from these: %s.', format(option, 'schemas', 'a,b'), array_to_string(schemas, ', '));
  END IF;

  -- "pgreadonly setup URL" goes on to print a client's line, which must not lead to an empty database by default.
  SELECT CASE WHEN NOT bool_or(nspname = ANY (wanted)) THEN string_agg(DISTINCT nspname, ', ') END INTO list
  FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
  WHERE variables ? 'flags' AND variables->>'schemas' IS NULL AND variables->>'open' = '' AND first_run
    AND nspname = ANY (schemas) AND relkind IN ('r', 'p', 'v', 'm', 'f')
    AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_class'::regclass, c.oid, 'e'));
  IF list IS NOT NULL THEN
    RAISE 'There is no table in schema %. Nothing was changed.', array_to_string(wanted, ', ')
      USING HINT = format('Choose with %s. These have tables: %s.', format(option, 'schemas', 'a,b'), list);
  END IF;

  WITH given AS (
    -- Each part of a name may be in double quotes, as this script prints it.
    SELECT variable, trim(entry[1]) AS entry,
           replace(regexp_replace(trim(entry[1]), '(^|\.)"((?:[^"]|"")*)"(?=\.|$)', '\1\2', 'g'), '""', '"') AS name
    FROM unnest('{hide,open}'::text[]) variable, regexp_matches(variables->>variable, '(?:"[^"]*"|[^,])+', 'g') entry
    WHERE trim(entry[1]) <> ''
  ), relations AS (
    SELECT c.oid, nspname || '.' || relname AS name FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = ANY (schemas) AND relkind IN ('r', 'p', 'v', 'm', 'f')
  ), known (name, relation, attname, schema) AS (
    SELECT name, oid, NULL::name, NULL::text FROM relations
    UNION ALL SELECT name || '.' || attname, oid, attname, NULL FROM relations JOIN pg_attribute ON attrelid = oid
              WHERE attnum > 0 AND NOT attisdropped
    UNION ALL SELECT name || '.*', NULL, NULL, name FROM unnest(schemas) name
  )
  SELECT coalesce(jsonb_agg(jsonb_build_object('relation', relation, 'attname', attname, 'hidden', variable = 'hide'))
                    FILTER (WHERE relation IS NOT NULL), '[]'),
         array_agg(schema) FILTER (WHERE schema IS NOT NULL) || ARRAY(SELECT unnest(wanted) EXCEPT SELECT unnest(earlier)),
         string_agg(format('%s to %s', entry, variable), ', ') FILTER (WHERE known.name IS NULL)
  INTO named, opened, list
  FROM given LEFT JOIN known ON known.name = given.name AND (schema IS NULL OR variable = 'open');
  IF list IS NOT NULL THEN
    RAISE 'There is no %. Nothing was changed.', list
      USING HINT = 'Write schema.table or schema.table.column, in the case that the database has. Only "open" takes schema.*.';
  END IF;

  SELECT string_agg(DISTINCT format('%s is also read through %s', relation::regclass, inhparent::regclass), '; ') INTO list
  FROM jsonb_to_recordset(named) AS n (relation oid, attname name, hidden boolean) JOIN pg_inherits ON inhrelid = relation
  WHERE hidden AND (n.attname IS NULL OR EXISTS (SELECT FROM pg_attribute a WHERE (attrelid, a.attname) = (inhparent, n.attname)))
    AND NOT EXISTS (SELECT FROM jsonb_to_recordset(named) AS p (relation oid, attname name, hidden boolean)
                    WHERE p.hidden AND p.relation = inhparent AND (p.attname IS NULL OR p.attname = n.attname));
  IF list IS NOT NULL THEN
    RAISE '%. Nothing was changed.', list USING HINT = 'Hide the parent, which hides its partitions and children.';
  END IF;

  IF role_id IS NOT NULL AND shobj_description(role_id, 'pg_authid') IS DISTINCT FROM marker THEN
    RAISE 'Role % exists and this script did not make it. Nothing was changed.', quote_ident(role_name)
      USING HINT = format('Choose another name with %s. Or, to let this script take its write rights and close its secrets, '
                          'first run: COMMENT ON ROLE %I IS %L;', role_option, role_name, marker);
  END IF;

  -- 2. Make the role, and give it each limit that it lacks.

  BEGIN
    IF role_id IS NULL THEN
      EXECUTE format('CREATE ROLE %I LOGIN PASSWORD %L', role_name, password);
      EXECUTE format('COMMENT ON ROLE %I IS %L', role_name, marker);
      role_id := quote_ident(role_name)::regrole;
      report := report || format('Made role %I.', role_name);
    ELSIF password <> '' THEN
      EXECUTE format('ALTER ROLE %I PASSWORD %L', role_name, password);
      report := report || format('Set the password of role %I, which is the same in every database.', role_name);
    END IF;

    IF (SELECT rolconnlimit FROM pg_roles WHERE oid = role_id) = -1 THEN
      -- Five instances, each with the default pool of 8 and one connection that watches for locks.
      EXECUTE format('ALTER ROLE %I CONNECTION LIMIT 45', role_name);
      report := report || 'Set its CONNECTION LIMIT to 45.'::text;
    END IF;

    FOR item IN EXECUTE format($$
      -- A lower limit of the server or the database is kept. This session started with it.
      SELECT name, CASE WHEN source IN ('user', 'database user', 'client') OR base IS NULL THEN advised
                        WHEN reset_val::bigint BETWEEN (unit = 'ms')::int AND base THEN reset_val || unit ELSE advised END AS value
      FROM (VALUES ('default_transaction_read_only', 'on', NULL), ('statement_timeout', '15s', 15000),
                   ('idle_in_transaction_session_timeout', '30s', 30000), ('temp_file_limit', '1GB', 1048576)) AS limits (name, advised, base)
      JOIN pg_settings USING (name) WHERE name NOT IN (SELECT name FROM (%s) AS settings WHERE own) ORDER BY 1$$, settings_query) USING role_id
    LOOP
      BEGIN
        EXECUTE format('ALTER ROLE %I SET %s = %L', role_name, item.name, item.value);
        report := report || format('Set its %s to %s.', item.name, item.value);
      EXCEPTION WHEN insufficient_privilege THEN
        refused := refused || format('ALTER ROLE %I SET %s = %L;', role_name, item.name, item.value);
      END;
    END LOOP;
  EXCEPTION
    -- Raised anew, because the original error quotes the statement and so the password.
    WHEN insufficient_privilege THEN
      RAISE 'Cannot set up role %: %. Nothing was changed.', quote_ident(role_name), SQLERRM
        USING HINT = format('Run this as a superuser or with CREATEROLE. If someone else made the role, '
                            'get ADMIN OPTION on it or choose another name with %s.', role_option);
    WHEN OTHERS THEN
      RAISE 'Cannot set up role %: %. Nothing was changed.', quote_ident(role_name), SQLERRM;
  END;

  -- 3. Let it into the database and the schemas.

  opening := ARRAY(
    SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE nspname = ANY (opened) AND relkind IN ('r', 'p', 'v', 'm', 'f')
    UNION SELECT relation FROM jsonb_to_recordset(named) AS n (relation oid, attname name, hidden boolean) WHERE NOT hidden AND attname IS NULL);

  FOR item IN
    SELECT format('CONNECT ON DATABASE %I', current_database()) AS privilege, false AS noted,
           has_database_privilege(this_database, 'CONNECT WITH GRANT OPTION') AS grantable,
           has_database_privilege(role_id, this_database, 'CONNECT') AS held
    WHERE first_run
    UNION ALL
    SELECT format('USAGE ON SCHEMA %I', nspname), nspname <> ALL (opened),
           has_schema_privilege(oid, 'USAGE WITH GRANT OPTION'), has_schema_privilege(role_id, oid, 'USAGE')
    FROM pg_namespace
    WHERE nspname = ANY (opened) OR NOT has_schema_privilege(role_id, oid, 'USAGE') AND oid IN (
      SELECT relnamespace FROM jsonb_to_recordset(named) AS n (relation oid, hidden boolean) JOIN pg_class c ON c.oid = relation WHERE NOT hidden)
  LOOP
    list := format('GRANT %s TO %I;', item.privilege, role_name);
    IF item.grantable THEN
      EXECUTE list;
      report := report || CASE WHEN item.noted THEN ARRAY['Changed: ' || list] END;
    ELSIF NOT item.held THEN
      refused := refused || list;
    END IF;
  END LOOP;

  -- 4. Let it read what is there now, apart from what is closed.

  EXECUTE format('SELECT coalesce(jsonb_agg(c), ''[]'') FROM (%s) AS c', closed_query) INTO closures USING role_id, secret_names, named, opening;

  FOR item IN
    WITH asked (relation, attname) AS (
      SELECT unnest(opening), NULL::name
      UNION SELECT relation, attname FROM jsonb_to_recordset(named) AS n (relation oid, attname name, hidden boolean) WHERE NOT hidden
    ), granted AS (
      SELECT relation, bool_or(a.attname IS NULL AND kept IS NULL) AS whole,
             string_agg(quote_ident(name), ', ' ORDER BY place) AS columns,
             bool_and(CASE WHEN name IS NULL THEN has_table_privilege(role_id, relation, 'SELECT')
                           ELSE has_column_privilege(role_id, relation, name::text, 'SELECT') END) AS held
      FROM asked a LEFT JOIN jsonb_to_recordset(closures) AS c (relation oid, kept name[]) USING (relation)
      CROSS JOIN unnest(CASE WHEN a.attname IS NULL THEN coalesce(kept, '{NULL}') ELSE ARRAY[a.attname] END) WITH ORDINALITY AS k (name, place)
      WHERE (a.attname IS NULL OR relation <> ALL (opening)) AND (kept IS NULL OR name = ANY (kept))
      GROUP BY relation
    ), alike AS (
      SELECT nspname, columns, held, string_agg(relation::regclass::text, ', ' ORDER BY relname) AS relations,
             has_table_privilege(relation, 'SELECT WITH GRANT OPTION') AND has_schema_privilege(n.oid, 'USAGE') AS grantable,
             relowner, EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_class'::regclass, relation, 'e')) AS bundled
      FROM granted JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = relnamespace
      GROUP BY nspname, columns, held, grantable, relowner, bundled
    )
    SELECT *, format('GRANT SELECT%s ON TABLE %s TO %I;', ' (' || columns || ')', relations, role_name) AS command,
           bool_or((grantable OR held) AND NOT bundled) OVER (PARTITION BY nspname) AS any_readable
    FROM alike ORDER BY nspname, relations
  LOOP
    IF item.grantable THEN
      EXECUTE item.command;
      report := report || CASE WHEN NOT item.held AND (item.nspname = ANY (earlier) OR item.nspname <> ALL (opened))
                               THEN ARRAY['Changed: ' || item.command] END;
    ELSIF NOT (item.held OR item.any_readable OR item.bundled) THEN
      RAISE 'Role % would read nothing new in schema %: its tables belong to %, and % cannot grant them. Nothing was changed.',
        quote_ident(role_name), quote_ident(item.nspname), item.relowner::regrole, quote_ident(current_user)
        USING HINT = CASE WHEN (SELECT rolsuper FROM pg_roles WHERE oid = item.relowner) THEN 'Run this as a superuser.'
          ELSE format('Run this as a superuser, or have an administrator first run: GRANT %s TO %I;', item.relowner::regrole, current_user) END;
    ELSIF NOT item.held THEN
      refused := refused || item.command;
    END IF;
  END LOOP;

  IF opened <> '{}' THEN
    report := report || format('Schemas opened in database %I: %s%s.', current_database(),
      (SELECT string_agg(DISTINCT name, ', ') FROM unnest(opened) AS name),
      CASE WHEN array_to_string(refused, ' ') ~ 'GRANT' THEN ', apart from the grants listed at the end' END);
  END IF;

  -- 5. Let it read the tables that the present owners of these schemas, and of their tables, create later.

  EXECUTE format('WITH closures AS (SELECT * FROM jsonb_to_recordset($1) AS c (relation oid, reason text)) SELECT ARRAY(%s)', guarded_query)
  INTO guarded USING closures;

  FOR item IN
    SELECT DISTINCT n.nspname, r.rolname, kind,
           format('ALTER DEFAULT PRIVILEGES FOR ROLE %I IN SCHEMA %I', r.rolname, n.nspname) AS prefix
    FROM pg_namespace n
    JOIN (VALUES ('r', 'Tables'), ('S', 'Sequences')) AS kinds (code, kind) ON CASE code
      WHEN 'r' THEN n.nspname = ANY (opened) AND n.oid <> ALL (guarded) ELSE monitor AND n.nspname = ANY (opened || earlier) END
    CROSS JOIN LATERAL (
      SELECT n.nspowner
      -- Before PostgreSQL 15, the database's owner creates in public without owning it.
      UNION SELECT datdba FROM pg_database WHERE oid = this_database
        AND (pg_get_userbyid(n.nspowner) = 'pg_database_owner' OR n.nspname = 'public' AND has_schema_privilege(datdba, n.oid, 'CREATE'))
      UNION SELECT relowner FROM pg_class WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'v', 'm', 'f')
    ) AS owners (oid)
    JOIN pg_roles r ON r.oid = owners.oid AND r.rolname !~ '^pg_'
    WHERE NOT EXISTS (
      SELECT FROM pg_default_acl d, aclexplode(d.defaclacl) a
      WHERE (d.defaclrole, d.defaclnamespace, d.defaclobjtype::text) = (r.oid, n.oid, code)
        AND a.grantee = role_id AND a.privilege_type = 'SELECT')
    ORDER BY 1, 2, 3
  LOOP
    list := format('%s GRANT SELECT ON %s TO %I;', item.prefix, upper(item.kind), role_name);
    BEGIN
      EXECUTE list;
      report := report || format(E'%s that %I creates in schema %I will be readable too.\n  Undo: %s REVOKE SELECT ON %s FROM %I;',
                                 item.kind, item.rolname, item.nspname, item.prefix, upper(item.kind), role_name);
    EXCEPTION WHEN insufficient_privilege THEN
      refused := refused || list;
    END;
  END LOOP;

  -- 6. Let it use the extensions that its columns need and, if asked, read statistics.

  FOR item IN EXECUTE format($$
    WITH schemas AS (
      SELECT *, true AS searched FROM (%s) AS used
      UNION SELECT n.oid, nspname, false FROM pg_extension JOIN pg_namespace n ON n.oid = extnamespace
            WHERE $2 AND extname = 'pg_stat_statements'
    ), login (path) AS (
      SELECT coalesce((SELECT value FROM (%s) AS settings WHERE name = 'search_path'),
                      CASE WHEN reset_val = boot_val OR EXISTS (
                             SELECT FROM pg_db_role_setting, unnest(setconfig) s WHERE setrole = quote_ident(session_user)::regrole
                             AND s LIKE 'search\_path=%%') THEN boot_val ELSE reset_val END)
      FROM pg_settings WHERE name = 'search_path'
    )
    SELECT format('GRANT USAGE ON SCHEMA %%I TO %%s;', nspname, $1::regrole) AS command,
           has_schema_privilege(oid, 'USAGE WITH GRANT OPTION') AS allowed, 1 AS place
    -- An earlier schema that lacks USAGE was closed on purpose.
    FROM schemas WHERE NOT has_schema_privilege($1, oid, 'USAGE') AND nspname <> ALL ($3)
    UNION
    SELECT format('ALTER ROLE %%s IN DATABASE %%I SET search_path = %%s;', $1::regrole, current_database(),
                  concat_ws(', ', nullif(nullif(path, '""'), ''), string_agg(quote_ident(nspname), ', ' ORDER BY nspname))), true, 2
    FROM schemas, login WHERE searched AND NOT ARRAY[nspname::text, quote_ident(nspname)] && regexp_split_to_array(path, '\s*,\s*')
    GROUP BY path
    UNION
    SELECT format('GRANT pg_read_all_stats TO %%s%%s;', $1::regrole,
                  CASE WHEN current_setting('server_version_num')::int >= 160000 THEN ' WITH INHERIT TRUE' END), true, 3
    WHERE $2 AND NOT pg_has_role($1, 'pg_read_all_stats', 'MEMBER')
    UNION
    SELECT format('GRANT SELECT ON SEQUENCE %%s TO %%s;', string_agg(c.oid::regclass::text, ', ' ORDER BY relname), $1::regrole), grantable, 4
    FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace,
         LATERAL (SELECT has_sequence_privilege(seqrelid, 'SELECT WITH GRANT OPTION') AND has_schema_privilege(n.oid, 'USAGE')) AS g (grantable)
    WHERE $2 AND nspname = ANY ($3 || $4) AND NOT has_sequence_privilege($1, seqrelid, 'SELECT') GROUP BY nspname, grantable
    ORDER BY place, command$$, extensions_query, settings_query) USING role_id, monitor, earlier, opened
  LOOP
    BEGIN
      IF NOT item.allowed THEN
        RAISE insufficient_privilege;
      END IF;
      EXECUTE item.command;
      report := report || ('Changed: ' || item.command);
    EXCEPTION WHEN insufficient_privilege THEN
      refused := refused || item.command;
    END;
  END LOOP;

  -- 7. Take away each right to write, to CREATE or to read what is closed, that was granted to it or to PUBLIC.

  FOR item IN
    SELECT relation::regclass, reason, cause::regclass, kept = '{}' AS whole,
           (SELECT string_agg(format('%s.%I', relation::regclass, name), ', ') FROM unnest(closed) AS name) AS columns,
           has_table_privilege(role_id, relation, 'SELECT') AS held,
           (SELECT string_agg(quote_ident(name), ', ') FROM unnest(kept) AS name) AS kept
    FROM jsonb_to_recordset(closures) AS c (relation oid, reason text, cause oid, closed name[], kept name[])
    WHERE relation = ANY (opening)
       OR has_schema_privilege(role_id, (SELECT relnamespace FROM pg_class WHERE oid = relation), 'USAGE') AND (
            has_table_privilege(role_id, relation, 'SELECT')
            OR EXISTS (SELECT FROM unnest(closed) AS name WHERE has_column_privilege(role_id, relation, name::text, 'SELECT')))
    ORDER BY reason, relation::regclass::text
  LOOP
    closing := closing || item.relation::oid;
    report := report || format('Closed %s%s.', CASE WHEN item.whole AND item.reason <> 'columns' THEN item.relation::text ELSE item.columns END,
      CASE item.reason WHEN 'reaches' THEN format(': it reads what is closed in %s', item.cause)
                       WHEN 'skips policies' THEN format(': it would skip the row security of %s', item.cause) END);
    -- Revoking SELECT on a table also revokes it on each column.
    regrants := regrants || CASE WHEN item.held AND NOT item.whole
                             THEN ARRAY[format('GRANT SELECT (%s) ON TABLE %s TO %I;', item.kept, item.relation, role_name)] END;
  END LOOP;
  IF closing <> '{}' THEN
    report := report || format('To open one of these, add %s or %s to this run and to each later one.',
                               format(option, 'open', 'schema.table.column'), format(option, 'open', 'schema.view'));
  END IF;

  DECLARE
    runner CONSTANT text := current_setting('role');
    -- Who keeps PUBLIC's rights. Superusers need no grant, and this script's roles must not get one.
    others CONSTANT oid[] := ARRAY(SELECT oid FROM pg_roles WHERE NOT rolsuper AND rolname !~ '^pg_'
                                   AND shobj_description(oid, 'pg_authid') IS DISTINCT FROM marker);
    excess_rights CURSOR FOR
      WITH closed (relation, attname) AS (
        SELECT relation, unnest(c.closed) FROM jsonb_to_recordset(closures) AS c (relation oid, closed name[]) WHERE relation = ANY (closing)
      ), objects (prefix, kind, name, column_name, schema, owner, acl, is_closed) AS (
        SELECT '', 'DATABASE', quote_ident(datname), NULL::name, NULL::oid, datdba, datacl, false
        FROM pg_database WHERE oid = this_database
        UNION ALL
        SELECT '', 'SCHEMA', quote_ident(nspname), NULL, NULL, nspowner, nspacl, false FROM pg_namespace
        UNION ALL
        -- Updating pg_settings is only another way to write SET.
        SELECT '', CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, oid::regclass::text, NULL, relnamespace, relowner, relacl,
               oid IN (SELECT unnest(closing))
        FROM pg_class WHERE relpersistence <> 't' AND oid <> 'pg_settings'::regclass
        UNION ALL
        SELECT '', 'TABLE', c.oid::regclass::text, a.attname, c.relnamespace, c.relowner, a.attacl, (c.oid, a.attname) IN (TABLE closed)
        FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
        WHERE a.attacl IS NOT NULL AND NOT a.attisdropped AND c.relpersistence <> 't'
        UNION ALL
        SELECT format('ALTER DEFAULT PRIVILEGES FOR ROLE %s %s', defaclrole::regrole,
                      'IN SCHEMA ' || nullif(defaclnamespace, 0)::regnamespace || ' '),
               CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' ELSE 'SCHEMAS' END,
               NULL, NULL, NULL, defaclrole, defaclacl,
               defaclobjtype = 'r' AND defaclnamespace = ANY (guarded) AND has_schema_privilege(role_id, defaclnamespace, 'USAGE')
        FROM pg_default_acl WHERE defaclobjtype IN ('r', 'S', 'n')
      ), rights AS (
        SELECT prefix, kind, name, a.grantee,
               a.privilege_type || coalesce(' (' || quote_ident(column_name) || ')', '') AS privilege,
               -- Only the role that made a grant can revoke it. A superuser's REVOKE counts as the owner's.
               nullif(a.grantor, owner)::regrole AS grantor,
               -- A grantor that has since been shut out of the schema is let in for the one command.
               CASE WHEN NOT has_schema_privilege(a.grantor, schema, 'USAGE') THEN schema::regnamespace END AS shut,
               -- Leaving out those who already hold the same grant lets the undo leave it with them.
               (SELECT string_agg(other::regrole::text, ', ' ORDER BY other) FROM unnest(others) AS other
                WHERE a.grantee = 0 AND NOT acl @> makeaclitem(other, a.grantor, a.privilege_type, false)) AS heirs
        FROM objects, aclexplode(acl) a
        WHERE a.grantee IN (0, role_id)
          AND (a.privilege_type NOT IN ('SELECT', 'USAGE', 'CONNECT', 'TEMPORARY')
               OR a.privilege_type = 'USAGE' AND kind IN ('SEQUENCE', 'SEQUENCES')
               OR a.privilege_type = 'SELECT' AND is_closed)
      ), per_object AS (
        SELECT prefix, kind, name, grantee, grantor, heirs, shut, string_agg(privilege, ', ' ORDER BY privilege) AS privileges
        FROM rights GROUP BY prefix, kind, name, grantee, grantor, heirs, shut
      ), alike AS (
        SELECT prefix, heirs, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE quote_ident(role_name) END AS holder,
               concat_ws(' ', privileges, 'ON', kind, string_agg(name, ', ' ORDER BY name)) AS what,
               concat('GRANT USAGE ON SCHEMA ' || shut || ' TO ' || grantor || '; ', 'SET ROLE ' || grantor || '; ') AS enter,
               CASE WHEN grantor IS NOT NULL
                    THEN concat(' RESET ROLE;', ' REVOKE USAGE ON SCHEMA ' || shut || ' FROM ' || grantor || ';') END AS leave
        FROM per_object GROUP BY prefix, kind, privileges, grantee, grantor, heirs, shut
      )
      -- A piece joined with || drops out when any part of it is NULL.
      SELECT holder,
             concat(enter, prefix || 'GRANT ' || what || ' TO ' || heirs || '; ',
                    prefix || 'REVOKE ' || what || ' FROM ' || holder || ';', leave) AS command,
             concat(enter, prefix || 'GRANT ' || what || ' TO ' || holder || ';',
                    ' ' || prefix || 'REVOKE ' || what || ' FROM ' || heirs || ';', leave) AS undo
      FROM alike ORDER BY command;
    survivors text[] := '{}';
  BEGIN
    FOR found_right IN excess_rights LOOP
      BEGIN
        EXECUTE found_right.command;
        PERFORM set_config('role', runner, true);
        report := report || format(E'Changed: %s\n  %s\n  Undo: %s', found_right.command,
          CASE found_right.holder
            WHEN 'PUBLIC' THEN 'Existing roles keep this right by name, so it must be revoked before one is dropped. '
                               'Roles made later need a GRANT.'
            ELSE 'No other role is affected.'
          END, found_right.undo);
      EXCEPTION WHEN insufficient_privilege OR dependent_objects_still_exist THEN
        NULL; -- The right survives, and is reported next.
      END;
    END LOOP;

    FOR found_right IN excess_rights LOOP
      survivors := survivors || found_right.command;
    END LOOP;
    IF survivors <> '{}' THEN
      RAISE E'Role % could still write, CREATE or read what is closed, and % cannot take that away. Nothing was changed.\n'
            'Have an administrator run this in database %, then run setup again:\n  %',
        quote_ident(role_name), quote_ident(current_user), quote_ident(current_database()), array_to_string(survivors, E'\n  ');
    END IF;

    FOREACH list IN ARRAY regrants LOOP
      EXECUTE list;
      report := report || ('Changed: ' || list);
    END LOOP;
  END;

  -- 8. Stop if it could write, or read what is closed, in another way: by an attribute, as an owner, or as another role.

  WITH tables AS (
    SELECT oid, relkind FROM pg_class
    WHERE relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND relpersistence <> 't' AND oid <> 'pg_settings'::regclass
  ), owners (oid) AS (
    SELECT refobjid FROM pg_shdepend
    WHERE deptype = 'o' AND pg_has_role(role_id, refobjid, 'MEMBER')
      AND classid NOT IN ('pg_default_acl'::regclass, 'pg_largeobject'::regclass)
      AND CASE WHEN dbid IN (0, this_database)
               THEN coalesce((pg_identify_object(classid, objid, 0)).schema, '') !~ '^pg_temp' END
  ), privileged AS (
    SELECT oid FROM pg_roles
    WHERE rolsuper OR rolcreaterole OR rolcreatedb OR rolreplication
       OR rolname ~ '^pg_' AND rolname !~ '^pg_(read_all_|monitor|stat_scan_tables|use_reserved_connections)'
  ), memberships AS (
    SELECT m.roleid, m.grantor, pg_has_role(role_id, r.oid, 'USAGE') AS inherited, r.oid IN (TABLE privileged UNION TABLE owners) AS powerful
    FROM pg_auth_members m JOIN pg_roles r ON pg_has_role(m.roleid, r.oid, 'MEMBER')
    WHERE m.member = role_id AND (
      r.oid IN (TABLE privileged UNION TABLE owners)
      OR has_database_privilege(r.oid, this_database, 'CREATE')
      OR EXISTS (SELECT FROM unnest(schemas) AS name WHERE has_schema_privilege(r.oid, name, 'CREATE'))
      OR EXISTS (SELECT FROM tables t WHERE CASE t.relkind
                   WHEN 'S' THEN has_sequence_privilege(r.oid, t.oid, 'USAGE, UPDATE')
                   ELSE has_table_privilege(r.oid, t.oid, 'DELETE, TRUNCATE, TRIGGER' ||
                          CASE WHEN current_setting('server_version_num')::int >= 170000 THEN ', MAINTAIN' ELSE '' END)
                     OR has_any_column_privilege(r.oid, t.oid, 'INSERT, UPDATE, REFERENCES') END)
      OR EXISTS (SELECT FROM jsonb_to_recordset(closures) AS c (relation oid, closed name[]), unnest(closed) AS name
                 WHERE relation = ANY (closing) AND has_column_privilege(r.oid, relation, name::text, 'SELECT')))
  )
  SELECT string_agg(command, E'\n  ') AS commands,
         -- A role that it does not inherit from is how callers get rights of their own.
         (SELECT string_agg(DISTINCT roleid::regrole::text, ', ') FROM memberships) AS caller_roles
  INTO item FROM (
    SELECT format('ALTER ROLE %I NOSUPERUSER NOCREATEROLE NOCREATEDB NOREPLICATION;', role_name)
    FROM privileged WHERE oid = role_id
    UNION ALL
    SELECT format('REASSIGN OWNED BY %I TO %I;', role_name, current_user) WHERE role_id IN (TABLE owners)
    UNION ALL
    SELECT DISTINCT format('REVOKE %s FROM %I GRANTED BY %s;', roleid::regrole, role_name, grantor::regrole)
    FROM memberships WHERE inherited OR powerful
  ) AS fixes (command);
  IF item.commands IS NOT NULL THEN
    RAISE E'Role % has been given more than reading what is open. Nothing was changed.\n'
          'Have an administrator run this in database %, then run setup again:\n  %',
      quote_ident(role_name), quote_ident(current_database()), item.commands;
  ELSIF item.caller_roles IS NOT NULL THEN
    report := report || format('With SET ROLE it can write, or read what is closed, as: %s.', item.caller_roles);
  END IF;

  -- 9. Say what was left alone.

  FOR item IN
    SELECT DISTINCT relation::regclass::text AS name,
           (SELECT string_agg(format('%s.%I', relation::regclass, name), ',') FROM unnest(secret) AS name) AS columns
    FROM jsonb_to_recordset(named) AS n (relation oid, attname name, hidden boolean)
    JOIN jsonb_to_recordset(closures) AS c (relation oid, reason text, secret name[]) USING (relation)
    WHERE NOT hidden AND attname IS NULL AND reason = 'columns' AND secret <> '{}' ORDER BY 1
  LOOP
    report := report || format('%s is open only in part: a column that looks secret opens by its own name. For the rest, add %s.',
                               item.name, format(option, 'open', '''' || replace(item.columns, '''', '''\''''') || ''''));
  END LOOP;
  IF EXISTS (SELECT FROM jsonb_to_recordset(named) AS n (attname name, hidden boolean) WHERE NOT hidden AND attname IS NOT NULL) THEN
    report := report || 'The server shows an opened column that looks secret as [hidden], unless it is started with --show-column.'::text;
  END IF;

  FOR item IN
    SELECT nspname, nspname <> ALL (opened) AS as_it_was, oid = ANY (guarded) AS is_guarded,
           format(CASE WHEN variables ? 'flags' THEN '--open ''%I.*''' ELSE '-v ''open=%I.*''' END, nspname) AS open
    FROM pg_namespace WHERE nspname = ANY (opened || earlier) ORDER BY 1
  LOOP
    report := report || CASE WHEN item.as_it_was AND item.nspname = ANY (wanted) THEN ARRAY[format(
      'Schema %I was opened before, so what is closed there stays closed. To open it anew, add %s.', item.nspname, item.open)] END;
    report := report || CASE WHEN item.is_guarded THEN ARRAY[format(
      'Schema %I holds row security, or partitions or child tables with closed data, so it gets no default privileges. '
      'To open later tables, run this again with %s, which also reopens what you hid or revoked there, '
      'or with one table''s name for the *.', item.nspname, item.open)] END;
  END LOOP;

  FOR item IN
    SELECT has_schema_privilege(role_id, n.oid, 'USAGE') AND (n.nspname = ANY (earlier) OR EXISTS (
             SELECT FROM pg_class c WHERE c.relnamespace = n.oid AND has_any_column_privilege(role_id, c.oid, 'SELECT')
           )) AS readable,
           string_agg(n.nspname, ', ' ORDER BY n.nspname) AS names
    FROM pg_namespace n WHERE n.nspname = ANY (schemas) AND n.nspname <> ALL (wanted || opened)
    GROUP BY 1 ORDER BY 1
  LOOP
    report := report || format(CASE WHEN item.readable AND wanted || opened = '{}' THEN 'Schemas where it can read: %s.'
                                    WHEN item.readable THEN 'Other schemas where it can read: %s.'
                                    ELSE 'Schemas left closed: %s. To open one, run this again with %s.' END,
                               item.names, format(option, 'schemas', 'a,b'));
  END LOOP;

  SELECT string_agg(datname, ', ' ORDER BY datname) INTO list FROM pg_database
  WHERE datname <> current_database() AND datallowconn AND NOT datistemplate AND has_database_privilege(role_id, oid, 'CONNECT');
  IF list IS NOT NULL THEN
    report := report || format('It may also connect to these databases, which were not checked: %s.', list);
  END IF;

  IF refused <> '{}' THEN
    report := report || format(E'%I had no right to do the following. Have an administrator run:\n  %s',
                               current_user, array_to_string(refused, E'\n  '));
  END IF;

  PERFORM set_config('pgreadonly.report', array_to_string(report, E'\n'), true);
END
$setup$;

SELECT current_setting('pgreadonly.report') AS report \gset
COMMIT;
\echo :report
