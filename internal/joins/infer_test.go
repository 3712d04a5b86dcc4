package joins

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pgreadonly/pgreadonly/internal/schema"
)

func TestInferFollowsNamingHabits(t *testing.T) {
	for name, c := range map[string]struct {
		tables     string
		composites []string
	}{
		"Rails": {tables: `
			users id* email:text! external_account_id stripe_customer_id:text
			accounts id* owner_id~users
			customers id*
			people id* manager_id~users
			categories id* parent_id~categories
			addresses id* person_id~people
			order_statuses id*
			orders id* status_id~order_statuses billing_address_id~addresses created_by_id~users total_users
			line_items id* order_id~orders quantity
			categories_orders category_id~categories order_id~orders
			comments id* author_id~users commentable_id commentable_type:text owner_id owner_type:text line_item_id~line_items
			ci_pipelines id*
			ci_builds id* pipeline_id~ci_pipelines`},
		"Django": {tables: `
			auth_user id*
			auth_group id*
			auth_user_groups id* user_id~auth_user group_id~auth_group
			django_content_type id*
			django_admin_log id* content_type_id~django_content_type object_id:text user_id~auth_user
			blog_category id*
			blog_post id* category_id~blog_category author_id~auth_user
			shop_category id*
			shop_taxedcontenttype content_type_id*~django_content_type
			shop_place id*
			shop_restaurant place_ptr_id*~shop_place category_id~shop_category
			shop_orderitem id* from_user_id~auth_user
			shop_refund id* order_item_id~shop_orderitem
			news_story id* category_id`},
		"Prisma": {tables: `
			User id:text*
			Post id* authorId:text~User
			BlogCategory id*
			Profile id* userId:text!~User
			_BlogCategoryToPost A~BlogCategory B~Post`},
		"Hibernate": {tables: `
			app_user id*
			app_role id*
			app_user_roles app_user_id*~app_user roles_id*~app_role
			customer customer_id*
			invoice id* buyer_customer_id~customer
			revinfo rev* revtstmp
			invoice_aud id* rev*~revinfo`},
		"TPC-H": {tables: `
			region r_regionkey* r_name:text r_comment:text
			nation n_nationkey* n_name:text n_regionkey~region
			part p_partkey* p_name:text p_size
			supplier s_suppkey* s_name:text s_nationkey~nation
			partsupp ps_partkey*~part ps_suppkey*~supplier ps_availqty
			customer c_custkey* c_name:text c_nationkey~nation
			orders o_orderkey* o_custkey~customer o_shippriority
			lineitem l_orderkey*~orders l_partkey~part l_suppkey~supplier l_linenumber*`,
			composites: []string{"lineitem.l_partkey = partsupp.ps_partkey AND lineitem.l_suppkey = partsupp.ps_suppkey"}},
		"TPC-H with no primary keys": {tables: `
			nation n_nationkey n_name:text n_comment:text
			part p_partkey p_name:text p_size
			supplier s_suppkey s_name:text s_nationkey~nation
			partsupp ps_partkey~part ps_suppkey~supplier ps_availqty
			customer c_custkey c_name:text c_nationkey~nation
			orders o_orderkey o_custkey~customer o_shippriority
			lineitem l_orderkey~orders l_partkey~part l_suppkey~supplier l_linenumber`},
		"SQL Server": {tables: `
			Employees EmployeeID* ReportsTo~Employees
			tblCustomer CustomerID:text* PhoneNumber:text
			Orders OrderID* CustomerID:text~tblCustomer EmployeeID~Employees
			DimDate DateKey*
			DimProduct ProductKey* ProductAlternateKey:text
			FactSales ProductKey~DimProduct OrderDateKey~DimDate SalesOrderNumber:text`},
		"run together": {tables: `
			party partyid*
			worker partyid*~party
			workerabsence partyid*~worker day:date*
			partynote noteid* partyid~party
			warehouse warehouseid*
			transfer transferid* fromwarehouseid~warehouse warehouseid_to~warehouse paid verify_warehouse
			party_warehouses party_warehouseid* partyid~party
			opstamp opstampid* stampid
			label labelid* stampid warehouseid~warehouse
			xxclient xxclntid* xxclntname:text xxclntcity:text xxclntzip:text
			xxvisit xxvsid* xxvsclntid~xxclient xxvsday:date xxvsnote:text`},
		"a shared primary key": {tables: `
			party party_id*
			fleet.driver party_id*~party
			fleet.licence id* party_id~fleet.driver
			client.client party_id*~party
			client.agent party_id*~client.client
			client.phone id* party_id~client.client
			client.agent_fee id* party_id~client.agent
			client.party_tag id* party_id~party`},
		"the table's name alone": {tables: `
			area id*
			currency code:text*
			ratings id* artist_id~artist
			artist id* area~area begin_area~area total_area currency:text~currency rating`},
		"codes, numbers and names": {tables: `
			countries id* code:text! name:text!
			departments dept_no*
			section id*
			province province_name:text population
			town town_name:text province_name:text~province country_code:text~countries/code country_name:text
			staff id* dept_no~departments section_number id_country~countries`},
		"no primary keys": {tables: `
			teacher tid name:text
			lesson lesson_id tid~teacher
			lesson_teacher lesson_id~lesson tid~teacher
			lesson_slot slot_id lesson_id~lesson
			booking id slot_id~lesson_slot
			town twid name:text
			kind kid name:text
			kind_book kid~kind twid~town
			recent:view lesson_id~lesson
			report id recent_id`},
		"unique columns beside the key": {tables: `
			members id* api_key:text! phone_number:text!
			applications id* api_key:text!
			appliances id api_key:text
			invoices id* uuid:uuid! invoice_number:text! stripe_id:text!
			currencies id* iso_code:text!
			visits id* member_id:text member_number:text application_id:text appliance_id:text invoice_id:text
			reminders id* invoice_uuid:uuid~invoices/uuid invoice_number:text~invoices/invoice_number currency_code:text~currencies/iso_code`},
		"lists that belong to another table": {tables: `
			claims id* status_id~claim_statuses
			claim_statuses id*
			claim_categories id*
			policy_types type_id*
			group_policies id* type_id~policy_types
			appeals id* claim_id~claims status_id~claim_statuses category_id~claim_categories
			claim_lines id* claim_id~claims
			dims.dim_state state_key*
			facts.payouts state_key~dims.dim_state
			letters id* status_id type_id category_id line_id~claim_lines`},
		"plurals of other languages": {tables: `
			lieferanten id*
			adressen id*
			regeln id*
			ordini id*
			lieferungen id* lieferant_id~lieferanten adresse_id~adressen regel_id~regeln ordine_id~ordini`},
		"a unique column that others repeat": {tables: `
			vehicles id* vin:text! serial_number:text! slug:text! phone_number:text! bay_number! stripe_id:text! plate:text!
			trailers id* plate:text!
			repairs id* vin:text~vehicles/vin donor_vin:text~vehicles/vin serial_number:text~vehicles/serial_number serial_id:text
			dealers id* slug:text phone_number:text bay_number stripe_id:text plate:text`},
		"no primary keys, and names that go on after the key": {tables: `
			supp_file supp_no supp_nm:text
			req_top req_no supp_no~supp_file alt_supp_no~supp_file
			req_body req_no~req_top line_no qty
			rcpt_body rcpt_no req_no~req_top line_no
			plant_mstr plant_cd:text
			plant_addr plant_cd:text~plant_mstr
			lieferungen liefer_id*
			lieferposten liefer_id~lieferungen menge
			visitor_events visitor_id
			badge_door badge_id door_id
			scans visitor_id badge_id`,
			composites: []string{"rcpt_body.req_no = req_body.req_no AND rcpt_body.line_no = req_body.line_no"}},
		"schemas": {tables: `
			a.customer id*
			a.sale id* customer_id~a.customer product_id~c.product
			b.customer id*
			b.sale id* customer_id~b.customer
			c.product id*
			c.review id* customer_id`},
		"a table beside the column before one in another schema": {tables: `
			files.folders folder_id*
			files.label id*
			files.owner id*
			mail.mail_folders id*
			mail.imap_label id*
			mail.coowner id*
			mail.messages id* folder_id~mail.mail_folders label_id~mail.imap_label spam_folder_id owner_id~files.owner`},
		"a parent that is named for its own table": {tables: `
			folders id*
			mail_folders id* parent_folder_id~mail_folders next_folder_id~mail_folders
			sub_folders id* parent_folder_id~folders
			nested_folders id* parent_folder_id~folders child_folder_id~folders`},
		"who wrote the row": {tables: `
			users id*
			notes id* create_uid~users write_uid~users device_uid write_bytes`},
		"a role before the table's name": {tables: `
			course course_id:text*
			pupil pupil_id:text* enrolled_in_course:text~course first_course:text~course font_size_course:text`},
		"a second ID that is named for its table": {tables: `
			shops id* shop_feed_id! mall_feed_id!
			shop_hours id* shop_feed_id!~shops/shop_feed_id mall_feed_id
			moves id* from_shop_feed_id~shops/shop_feed_id`},
		"a parent that is named like its table": {tables: `
			depot_bin id* bin_id~depot_bin
			depot_count id* bin_id~depot_bin user_id~auth_user
			depot_user id* user_id~auth_user
			auth_user id*
			auth_group id*
			team_player id* team_id player_id
			team_fine id* player_id`},
		"a link whose columns are only numbered": {tables: `
			book id*
			shelf_row id*
			x_book_shelf_row id* item1~book item2~shelf_row
			shelf_row_book side_a~shelf_row side_b~book
			book_shelf_row book_id~book size1 size2`},
		"tenants and partitions": {tables: `
			tenants id*
			projects tenant_id*~tenants id*
			events id* at:date*
			tasks tenant_id*~tenants id* project_id event_id~events
			outside id* project_id`,
			composites: []string{"tasks.tenant_id = projects.tenant_id AND tasks.project_id = projects.id"}},
		"declared keys and other types": {tables: `
			teams id*
			clubs id*
			project_users id* user_id
			players id* team_id>clubs club_id:uuid user_id`},
	} {
		d := parse(c.tables)
		got, want := conditions(Infer(d.tables, d.declared)), append(conditions(d.want), c.composites...)
		for _, key := range got {
			if !slices.Contains(want, key) {
				t.Errorf("%s: wrong: %s", name, key)
			}
		}
		for _, key := range d.want {
			isNumbered := key.Source.Name[0] == '_' || strings.HasPrefix(name, "a link whose")
			foreseeable := key.Source != key.Target && !isNumbered && key.TargetColumns[0] == key.Target.Columns[0].Name
			if foreseeable && !MayReferTo(key.Source, key.Target.Name, key.Target.Columns[0].Name) {
				t.Errorf("%s: MayReferTo rules out %s", name, Condition(&key))
			}
		}
		if MayReferTo(d.tables[len(d.tables)-1], "scratch_7", "id") {
			t.Errorf("%s: MayReferTo rules out nothing", name)
		}
		for _, key := range want {
			if !slices.Contains(got, key) {
				t.Errorf("%s: missed: %s", name, key)
			}
		}
	}
}

// randomDatabase makes tables whose names and columns collide often, and declares some keys among them.
func randomDatabase(r *rand.Rand, size int) database {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	word := func() string {
		return pick("user", "order", "item", "tag", "a", "é", "2", "parent", "id", "key", "to")
	}
	var text strings.Builder
	var names []string
	for len(names) < size {
		name := pick("x.", "y.") + pick("", "", "_", word()+"_") + word() + pick("", "s", word())
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		text.WriteString(name + pick("", "", "", ":empty") + " id" + pick("*", "*", ""))
		for seen := []string{"id"}; r.IntN(5) > 0; {
			if column := pick("", word()+"_") + word() + pick("_id", "id", "", "_code"); !slices.Contains(seen, column) {
				seen = append(seen, column)
				text.WriteString(" " + column + pick("", "", "*", "!", ":text", ":real", ">"+pick(names...)))
			}
		}
		text.WriteString("\n")
	}
	return parse(text.String())
}

func TestInferredKeysAreJoinableNewAndIndependentOfOrder(t *testing.T) {
	total := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		d := randomDatabase(r, 12)
		keys := Infer(d.tables, d.declared)
		total += len(keys)
		for _, key := range keys {
			for i, name := range key.SourceColumns {
				if from, to := key.Source.Column(name), key.Target.Column(key.TargetColumns[i]); from.Base != to.Base || from.Base == "real" {
					t.Fatalf("seed %d: %s compares %s with %s", seed, Condition(&key), from.Base, to.Base)
				}
			}
			repeats := func(other schema.Key) bool {
				return other.Source == key.Source && slices.Equal(other.SourceColumns, key.SourceColumns)
			}
			if !key.Inferred || slices.ContainsFunc(d.declared, repeats) || key.Source == key.Target && slices.Equal(key.SourceColumns, key.TargetColumns) {
				t.Fatalf("seed %d: %s is unmarked, declared or says nothing", seed, Condition(&key))
			}
		}
		r.Shuffle(len(d.tables), func(i, j int) { d.tables[i], d.tables[j] = d.tables[j], d.tables[i] })
		first, second := conditions(keys), conditions(Infer(d.tables, d.declared))
		slices.Sort(first)
		if slices.Sort(second); !slices.Equal(first, second) {
			t.Fatalf("seed %d: the order of tables matters:\n%q\n%q", seed, first, second)
		}
	}
	if total < 300 {
		t.Errorf("only %d keys were put to the test", total)
	}
}

// largeDatabase has a hub that every table refers to, and a tree of keys among them.
func largeDatabase(size int) (d database) {
	id, account := &schema.Column{Name: "id", Base: "integer"}, &schema.Column{Name: "account_id", Base: "integer"}
	for n := range size {
		table := &schema.Table{Schema: "public", Name: "account", Kind: "table", Rows: -1, Columns: []*schema.Column{id}, PrimaryKey: []string{"id"}}
		if n > 0 {
			table.Name = fmt.Sprintf("%s_%s", []string{"billing", "stock", "audit"}[n%3], letters(n))
			table.Columns = append(table.Columns, account, &schema.Column{Name: letters(n/2) + "_id", Base: "integer"})
		}
		table.SQL, d.tables = table.Name, append(d.tables, table)
	}
	return d
}

func letters(n int) string {
	return "thing" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, fmt.Sprint(n))
}

func BenchmarkInfer(b *testing.B) {
	for _, size := range []int{5_000, 50_000} {
		d := largeDatabase(size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				NewGraph(Infer(d.tables, nil))
			}
		})
	}
}
