-- The demo's sample: a shop and a docs site. Every value is made up, and the same on every load.

BEGIN;

SET LOCAL search_path = public;
SET LOCAL timezone = 'UTC';

-- Stands in for random(): a number from 0 to bound - 1 that depends only on the arguments.
CREATE FUNCTION pg_temp.pick(purpose text, n bigint, bound integer) RETURNS integer
LANGUAGE sql IMMUTABLE
AS $$ SELECT ('x' || left(encode(sha256(convert_to(purpose || n, 'UTF8')), 'hex'), 7))::bit(28)::integer % bound $$;

-- The shop.

CREATE TYPE order_status AS ENUM ('pending', 'paid', 'shipped', 'delivered', 'cancelled');

CREATE TABLE customers (
    id           integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name         text NOT NULL,
    email        text NOT NULL UNIQUE,
    country      text,
    signed_up_on date NOT NULL
);
COMMENT ON TABLE customers IS 'People with a shop account, whether or not they have bought anything.';
COMMENT ON COLUMN customers.country IS 'Two-letter ISO code; null when the customer gave none.';

CREATE TABLE categories (
    id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE
);
COMMENT ON TABLE categories IS 'Departments of the shop. Each product is in exactly one.';

CREATE TABLE products (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    category_id integer NOT NULL REFERENCES categories,
    name        text NOT NULL,
    price       numeric(8, 2) NOT NULL CHECK (price > 0),
    tags        text[] NOT NULL DEFAULT '{}',
    details     jsonb NOT NULL DEFAULT '{}'
);
COMMENT ON TABLE products IS 'The catalogue of goods for sale.';
COMMENT ON COLUMN products.price IS 'Current list price in euros. For revenue use order_items.unit_price.';
COMMENT ON COLUMN products.details IS 'Keys: colour, weight_grams.';

CREATE TABLE orders (
    id          integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    customer_id integer NOT NULL REFERENCES customers,
    status      order_status NOT NULL DEFAULT 'pending',
    ordered_at  timestamptz NOT NULL
);
CREATE INDEX ON orders (customer_id, ordered_at);
COMMENT ON TABLE orders IS 'One row per purchase. Its amount is in order_totals.';
COMMENT ON COLUMN orders.status IS 'Pending and cancelled orders are unpaid and do not count as revenue.';

CREATE TABLE order_items (
    order_id   integer REFERENCES orders,
    product_id integer REFERENCES products,
    quantity   integer NOT NULL CHECK (quantity > 0),
    unit_price numeric(8, 2) NOT NULL,
    PRIMARY KEY (order_id, product_id)
);
CREATE INDEX ON order_items (product_id);
COMMENT ON TABLE order_items IS 'The lines of an order: sales by product.';
COMMENT ON COLUMN order_items.unit_price IS 'Euros charged for one unit, after any discount.';

CREATE TABLE payments (
    id       integer GENERATED ALWAYS AS IDENTITY,
    order_id integer NOT NULL REFERENCES orders,
    amount   numeric(10, 2) NOT NULL,
    method   text NOT NULL CHECK (method IN ('card', 'transfer', 'voucher')),
    paid_at  timestamptz NOT NULL,
    PRIMARY KEY (id, paid_at)
) PARTITION BY RANGE (paid_at);
CREATE TABLE payments_2025 PARTITION OF payments FOR VALUES FROM ('2025-01-01') TO ('2026-01-01');
CREATE TABLE payments_2026 PARTITION OF payments FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
CREATE INDEX ON payments (order_id);
COMMENT ON TABLE payments IS 'Revenue: money received, one row per paid order.';
COMMENT ON COLUMN payments.amount IS 'In euros.';

CREATE VIEW order_totals AS
SELECT o.id AS order_id, o.customer_id, o.status, o.ordered_at, sum(i.quantity * i.unit_price) AS total
FROM orders o
JOIN order_items i ON i.order_id = o.id
GROUP BY o.id;
COMMENT ON VIEW order_totals IS 'Each order with its amount in euros, unpaid orders included.';

INSERT INTO customers (name, email, country, signed_up_on)
SELECT 'Customer ' || n, 'customer' || n || '@example.com',
       (ARRAY['US', 'US', 'US', 'DE', 'DE', 'GB', 'FR', 'JP', 'BR', NULL])[1 + pg_temp.pick('country', n, 10)],
       date '2024-01-01' + n * 365 / 200
FROM generate_series(1, 200) n;

INSERT INTO categories (name) VALUES ('Books'), ('Games'), ('Garden'), ('Kitchen'), ('Office'), ('Sports');

INSERT INTO products (category_id, name, price, tags, details)
SELECT 1 + pg_temp.pick('category', n, 6), 'Product ' || n, 4.99 + pg_temp.pick('price', n, 90),
       ARRAY(SELECT tag FROM unnest(ARRAY['gift', 'new', 'recycled']) tag WHERE pg_temp.pick(tag, n, 3) = 0),
       jsonb_build_object('colour', (ARRAY['black', 'blue', 'green', 'red'])[1 + pg_temp.pick('colour', n, 4)],
                          'weight_grams', 50 * (1 + pg_temp.pick('weight', n, 40)))
FROM generate_series(1, 60) n;

-- The last 20 customers never order, so that outer joins have something to find.
INSERT INTO orders (customer_id, status, ordered_at)
SELECT 1 + pg_temp.pick('customer', n, 180),
       CASE
           WHEN pg_temp.pick('cancelled', n, 15) = 0 THEN 'cancelled'
           WHEN n > 990 THEN 'pending'
           WHEN n > 975 THEN 'paid'
           WHEN n > 950 THEN 'shipped'
           ELSE 'delivered'
       END::order_status,
       timestamptz '2025-01-01' + (n - 1) * interval '17 hours' + pg_temp.pick('ordered', n, 1020) * interval '1 minute'
FROM generate_series(1, 1000) n;

-- Stepping by 7 through 60 products never repeats one within an order.
INSERT INTO order_items (order_id, product_id, quantity, unit_price)
SELECT o.id, p.id, 1 + pg_temp.pick('quantity', o.id * 10 + line, 3),
       p.price * CASE pg_temp.pick('discount', o.id, 5) WHEN 0 THEN 0.9 ELSE 1 END
FROM orders o
CROSS JOIN generate_series(0, pg_temp.pick('lines', o.id, 4)) line
JOIN products p ON p.id = 1 + (pg_temp.pick('product', o.id, 60) + 7 * line) % 60
ORDER BY o.id, p.id;

INSERT INTO payments (order_id, amount, method, paid_at)
SELECT order_id, total, (ARRAY['card', 'card', 'card', 'transfer', 'voucher'])[1 + pg_temp.pick('method', order_id, 5)],
       ordered_at + interval '5 minutes'
FROM order_totals
WHERE status NOT IN ('pending', 'cancelled')
ORDER BY order_id;

-- The docs site.

CREATE TABLE pages (
    id    integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    path  text NOT NULL UNIQUE,
    title text NOT NULL,
    team  text NOT NULL
);
COMMENT ON TABLE pages IS 'Articles of the documentation site.';
COMMENT ON COLUMN pages.team IS 'The team that maintains the page: platform, billing or mobile.';

CREATE TABLE feedback (
    id         integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    page_id    integer NOT NULL REFERENCES pages,
    helpful    boolean NOT NULL,
    comment    text,
    created_at timestamptz NOT NULL
);
CREATE INDEX ON feedback (page_id, created_at);
COMMENT ON TABLE feedback IS 'Readers'' votes on "Was this page helpful?", one row per vote.';
COMMENT ON COLUMN feedback.comment IS 'The reader''s own words; null when they only voted.';

INSERT INTO pages (path, title, team)
SELECT '/' || team || '/' || lower(topic), initcap(team) || ': ' || topic, team
FROM unnest(ARRAY['platform', 'billing', 'mobile']) WITH ORDINALITY teams (team, team_number),
     unnest(ARRAY['Overview', 'Quickstart', 'Configuration', 'Limits', 'Troubleshooting', 'Reference'])
         WITH ORDINALITY topics (topic, topic_number)
ORDER BY team_number, topic_number;

-- Each page has its own share of helpful votes, so that there is a best and a worst one.
INSERT INTO feedback (page_id, helpful, comment, created_at)
SELECT page_id, helpful,
       CASE
           WHEN pg_temp.pick('silent', n, 2) = 0 THEN NULL
           WHEN helpful THEN (ARRAY['Clear and short.', 'The example worked.', 'Answered my question.'])[phrase]
           ELSE (ARRAY['The example is out of date.', 'A step is missing.', 'A link is broken.'])[phrase]
       END,
       timestamptz '2026-01-01' + (n - 1) * interval '14 hours' + pg_temp.pick('voted', n, 840) * interval '1 minute'
FROM generate_series(1, 600) n,
     LATERAL (SELECT 1 + pg_temp.pick('page', n, 18) AS page_id, 1 + pg_temp.pick('phrase', n, 3) AS phrase) vote,
     LATERAL (SELECT pg_temp.pick('helpful', n, 100) < 35 + pg_temp.pick('quality', page_id, 60) AS helpful) verdict
ORDER BY n;

DROP FUNCTION pg_temp.pick;

COMMIT;

ANALYZE;
