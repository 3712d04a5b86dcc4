# The demo's database, reached as the login role of roles.sql.
kind: source
name: docs
type: postgres
host: ${READONLY_POSTGRES_HOST}
port: ${READONLY_POSTGRES_PORT}
database: ${READONLY_POSTGRES_DATABASE}
user: docs_login
password: demo-only
