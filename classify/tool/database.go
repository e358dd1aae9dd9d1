package tool

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentrelay/classify/action"
)

func init() { register(databaseTools) }

const (
	dropsDatabase   = "drops a database"
	emptiesDatabase = "empties a database"
	postgresOptions = "host,h= port,p= U,username= d,dbname= V:help "
	mysqlOptions    = "host,h= port,P= u,user= p,password=? D,database= S,socket= protocol= defaults-file= defaults-extra-file= default-character-set= V:help "
	mongoOptions    = "host,h= port= u,username= p,password= authenticationDatabase= uri=link d,db= "
)

// databaseTools are clients and migration tools. Their rows call the options
// that matter "host", "port", "sql" and "sql-file".
var databaseTools = []Tool{
	{Names: "psql pgcli", Run: runPsql, Options: postgresOptions + "sql,c,command= sql-file,f,file=read o,output=write L,log-file=keep v,set,variable= " +
		"F,field-separator= R,record-separator= P,pset= T,table-attr="},
	{Names: "pg_dump pg_dumpall pg_isready pg_basebackup pgbench createdb createuser vacuumdb reindexdb", Options: postgresOptions + "f,file=write t= n= F= T= O=?", Run: connectPostgres},
	{Names: "pg_restore", Options: postgresOptions + "c,clean l,list:dry f,file=write t= n= F= j=", Run: runPgRestore},
	{Names: "dropdb pg_dropcluster", Options: postgresOptions, Does: action.Destroy, Detail: dropsDatabase},
	{Names: "mysql mariadb mycli mysqlsh", Options: mysqlOptions + "sql,e,execute,init-command=", Run: runMySQL},
	{Names: "mysqldump mariadb-dump mysqlshow mysqlcheck", Options: mysqlOptions + "r,result-file=write w,where=", Run: connectServer},
	{Names: "mysqladmin mariadb-admin", Options: mysqlOptions, Run: connectServer, Subs: []Tool{{Names: "drop", Does: action.Destroy, Detail: dropsDatabase}}},
	{Names: "sqlite duckdb litecli", Style: SingleDash | Exact, Options: "sql,cmd,c,s= sql-file,init=read separator= nullvalue= newline= vfs= readonly:dry", Run: runSQLite},
	{Names: "sqlcmd", Options: "host,S= U= P= d= sql,Q,q= sql-file,i=read o=write h=", Run: runSQLOptions},
	{Names: "clickhouse-client clickhouse", Options: "host,h= port= u,user= password= d,database= sql,q,query= sql-file,queries-file=read", Run: runSQLOptions},
	{Names: "cqlsh cockroach", Options: "host= port= url=link u= p= k= sql,e,execute= sql-file,f,file=read", Run: runSQLOptions},
	{Names: "snowsql usql trino", Options: "sql,q,query,c,command,execute= sql-file,f,filename,file=read", Operands: "link", Run: runSQLOptions},
	{Names: "redis-cli valkey-cli keydb-cli", Style: InOrder | Exact, Run: runRedis, Options: "host,h= port,p= u=link s= a,pass= user= n= r= i= d= t= " +
		"pattern= eval=read rdb=write cacert= cert= key= sni= cluster="},
	{Names: "mongo mongosh", Style: Exact, Options: mongoOptions + "eval= f,file=read", Run: runMongo},
	{Names: "mongodump mongoexport", Style: Exact, Options: mongoOptions + "o,out=keep", Operands: "link", Run: connectServer},
	{Names: "mongorestore mongoimport", Style: Exact, Options: mongoOptions + "dryRun:dry", Operands: "link", Run: runMongoRestore},

	{Names: "prisma", Style: Exact, Options: "schema=", Subs: []Tool{
		{Names: "migrate", Subs: []Tool{{Names: "reset", Does: action.Destroy, Detail: emptiesDatabase}}},
		{Names: "db", Subs: []Tool{
			{Names: "push", Run: doesIf(action.Destroy, emptiesDatabase, "force-reset", "accept-data-loss")},
			{Names: "execute", Options: "sql-file,file=read", Run: runSQLOptions},
		}},
	}},
	{Names: "rails rake mix artisan sequelize typeorm mikro-orm console", Options: "n,dry-run,pretend:dry T,tasks:help h:help", Run: runTasks},
	{Names: "django-admin django manage.py", Subs: []Tool{{Names: "flush reset_db", Does: action.Destroy, Detail: emptiesDatabase}}},
	{Names: "flyway liquibase dbmate migrate goose", Style: SingleDash | Exact, Options: "path= dir= source= database= url=", Run: runMigrator},
	{Names: "knex", Subs: []Tool{{Names: "migrate:rollback", Run: doesIf(action.Destroy, emptiesDatabase, "all")}}},
	{Names: "sqlx diesel", Subs: []Tool{{Names: "database db", Subs: []Tool{{Names: "drop reset", Does: action.Destroy, Detail: dropsDatabase}}}}},
	{Names: "alembic", Options: "c,config= n,name= x= sql:dry", Subs: []Tool{{Names: "downgrade", Subs: []Tool{{Names: "base", Does: action.Destroy, Detail: emptiesDatabase}}}}},
}

// connectServer reports the server in the options "host" and "port".
func connectServer(c Call, a *Args) string {
	connectHosts(c, a.Value("host"), a.Value("port"))
	return action.Unknown
}

// connectHosts takes a list of HOST[:PORT]. A path there is a local socket.
func connectHosts(c Call, hosts, port string) {
	for host := range strings.SplitSeq(hosts, ",") {
		if addr := ParseURL(host); !isNumber(host) {
			c.Connect(addr.Host, cmp.Or(smallNumber(port), addr.Port))
		}
	}
}

func connectPostgres(c Call, a *Args) string {
	host, port := cmp.Or(a.Value("host"), c.assigned("PGHOST")), a.Value("port")
	for _, database := range []string{a.Value("d"), a.Operand(0)} {
		if !c.connectIfURL(database) {
			settings := strings.ReplaceAll(database, " ", ",")
			if strings.Contains(settings, "=") {
				host, port = cmp.Or(field(settings, "host", "hostaddr"), host), cmp.Or(field(settings, "port"), port)
			}
		}
	}
	connectHosts(c, host, cmp.Or(port, c.Getenv("PGPORT"), "5432"))
	return action.Unknown
}

func runPgRestore(c Call, a *Args) string {
	if a.Has("c") && a.Has("d") && !a.Dry {
		c.Report(action.Destroy, "drops a database's tables before restoring them")
	}
	return connectPostgres(c, a)
}

// A sqlSession is one run of a client.
type sqlSession struct {
	c Call
	dialect
	file      string // the database, if it is a file
	harmless  bool   // the database is in memory or read-only
	included  int
	temporary map[string]bool
}

// runAll evaluates what the options give, or else standard input.
func (s *sqlSession) runAll(a *Args, texts ...string) string {
	s.temporary = map[string]bool{}
	texts = append(a.Values("sql"), texts...)
	for _, name := range a.Values("sql-file") {
		texts = append(texts, s.c.Content(name))
	}
	if len(texts) == 0 {
		texts = []string{s.c.Stdin}
	}
	for _, text := range texts {
		s.run(text)
	}
	return action.Unknown
}

func (s *sqlSession) run(text string) {
	scanner := sqlScanner{dialect: s.dialect, text: text, temporary: s.temporary, destroys: s.destroys, changes: s.changes, command: s.command}
	scanner.scan()
}

func (s *sqlSession) destroys(detail string) {
	if !s.harmless {
		s.c.Do(action.Action{Kind: action.Destroy, Detail: action.Show(detail), Path: s.file})
	}
}

func (s *sqlSession) changes() {
	if !s.harmless {
		s.c.Keep(s.file)
	}
}

// command evaluates a client's own command, such as \i or .shell.
func (s *sqlSession) command(line string) {
	const maxIncludes = 16 // a file may include itself
	name, rest, _ := strings.Cut(line, " ")
	file := s.c.expandHome(strings.Trim(rest, ` '";`))
	switch name {
	case "!", "shell", "system":
		s.c.Host.Shell(s.c, rest)
	case "i", "ir", "include", ".", "read":
		if s.c.Read(file); s.included < maxIncludes {
			s.included++
			s.run(s.c.Content(file))
		}
	case "o", "out", "output", "once", "backup", "save":
		s.c.Write(file)
	case "import":
		file, _, _ = strings.Cut(file, " ")
		s.c.Read(file)
	}
}

func runSQLOptions(c Call, a *Args) string {
	(&sqlSession{c: c, harmless: a.Dry}).runAll(a)
	return connectServer(c, a)
}

func runSQLOperands(c Call, a *Args) string {
	return (&sqlSession{c: c, harmless: a.Dry}).runAll(a, a.Operands...)
}

func runPsql(c Call, a *Args) string {
	(&sqlSession{c: c, dialect: dialect{dollarQuotes: true, meta: '\\'}}).runAll(a)
	return connectPostgres(c, a)
}

func runMySQL(c Call, a *Args) string {
	(&sqlSession{c: c, dialect: dialect{backslashes: true, meta: '\\'}}).runAll(a)
	connectHosts(c, cmp.Or(a.Value("host"), c.assigned("MYSQL_HOST")), cmp.Or(a.Value("port"), "3306"))
	return action.Unknown
}

func runSQLite(c Call, a *Args) string {
	file := a.Operand(0)
	s := sqlSession{c: c, dialect: dialect{meta: '.'}, harmless: a.Dry || file == "" || file == ":memory:"}
	if file != "" && file != ":memory:" && !c.Remote {
		s.file = c.Path(file)
		c.Read(file)
	}
	return s.runAll(a, a.From(1)...)
}

// everyKey labels the unknown output that lists all of a Redis database.
const everyKey = action.Unknown + "keys" + action.Unknown

func runRedis(c Call, a *Args) string {
	commands := strings.ReplaceAll(strings.Join(a.Operands, " "), "\n", " ")
	if commands == "" {
		commands = c.Stdin
	}
	for line := range strings.Lines(commands) {
		verb, rest, _ := strings.Cut(strings.ToLower(strings.TrimSpace(line)), " ")
		scripted := verb == "eval" && (strings.Contains(rest, "flushall") || strings.Contains(rest, "flushdb"))
		if verb == "flushall" || verb == "flushdb" || scripted || (verb == "del" || verb == "unlink") && strings.Contains(rest, everyKey) {
			c.Report(action.Destroy, emptiesDatabase)
		}
	}
	connectHosts(c, a.Value("host"), cmp.Or(a.Value("port"), "6379"))
	if a.Has("scan") && cmp.Or(a.Value("pattern"), "*") == "*" || strings.EqualFold(commands, "keys *") {
		return everyKey
	}
	return action.Unknown
}

// mongoCall matches a string or a comment, so as to skip it, or in its group a
// call that destroys data.
var mongoCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*|(\.drop(?:Database)?\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\})?\s*\)|\bdropDatabase\s*:)`)
})

func runMongo(c Call, a *Args) string {
	scripts := a.Values("eval")
	for _, word := range append(a.Values("f"), a.Operands...) {
		if strings.HasSuffix(word, ".js") {
			scripts = append(scripts, c.Content(word))
		} else if strings.ContainsAny(word, ":/") {
			c.ConnectURL(word)
		}
	}
	if len(scripts) == 0 {
		scripts = []string{c.Stdin}
	}
	for _, match := range mongoCall().FindAllStringSubmatch(strings.Join(scripts, "\n"), -1) {
		if match[1] != "" {
			c.Report(action.Destroy, "drops or empties a database or collection")
			break
		}
	}
	return connectServer(c, a)
}

func runMongoRestore(c Call, a *Args) string {
	if a.On("drop") && !a.Dry {
		c.Report(action.Destroy, "drops collections before restoring them")
	}
	return connectServer(c, a)
}

var resettingTasks = []string{
	"db:drop", "db:drop:all", "db:reset", "db:purge", "db:truncate_all", "db:migrate:reset", "db:wipe", "db:migrate:undo:all", "migrate:fresh",
	"migrate:reset", "migrate:refresh", "schema:drop", "schema:fresh", "doctrine:database:drop", "doctrine:schema:drop", "ecto.drop", "ecto.reset",
}

// runTasks is for frameworks whose operands are tasks. A test database is there
// to be reset.
func runTasks(c Call, a *Args) string {
	testing := c.Getenv("RAILS_ENV") == "test" || c.Getenv("MIX_ENV") == "test" || slices.Contains(a.Operands, "RAILS_ENV=test") ||
		strings.HasPrefix(a.Value("env"), "test")
	for _, task := range a.Operands {
		switch {
		case a.Dry:
		case slices.Contains(resettingTasks, task) && !testing:
			c.Report(action.Destroy, emptiesDatabase)
		case task == "hex.publish", task == "release" && c.Name() == "rake":
			c.Report(action.Publish, publishesPackage)
		}
	}
	return action.Unknown
}

func runMigrator(c Call, a *Args) string {
	for _, word := range a.Operands {
		switch word {
		case "create", "new":
			return action.Unknown
		case "clean", "drop", "drop-all", "dropAll", "reset":
			c.Report(action.Destroy, emptiesDatabase)
		}
	}
	return action.Unknown
}

// frameworkScript applies the row of a script that a framework puts in every
// project, as in "python manage.py flush".
func (c Call) frameworkScript(argv []string) {
	switch baseName(argv[0]) {
	case "manage.py", "setup.py", "artisan", "console", "rails", "rake":
		c.Argv = argv
		Run(c)
	}
}
