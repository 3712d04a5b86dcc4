-- Roles and policies for the demo's sample, laid out as for PostgREST.

-- The server logs in as this role, which can read nothing itself. The password is for the throwaway demo.
CREATE ROLE docs_login LOGIN NOINHERIT PASSWORD 'demo-only';

CREATE ROLE team_member;
CREATE ROLE finance;
GRANT team_member, finance TO docs_login;

GRANT SELECT ON pages, feedback TO team_member;
GRANT SELECT ON orders, order_items, payments TO finance;

-- A token names its team in a claim. An access key's name comes as sub.
ALTER TABLE pages ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_team ON pages FOR SELECT TO team_member USING (
  team = (SELECT coalesce(claims ->> 'team', claims ->> 'sub')
          FROM CAST(current_setting('request.jwt.claims', true) AS jsonb) AS claims));

ALTER TABLE feedback ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_pages ON feedback FOR SELECT TO team_member USING (page_id IN (SELECT id FROM pages));
