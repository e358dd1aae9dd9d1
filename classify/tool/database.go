package tool

import (
	"cmp"
	"strings"

	"agentrelay/classify/action"
	"agentrelay/internal/lazy"
)

func init() { register(databaseTools) }

const (
	dropsDatabase   = "drops a database"
	emptiesDatabase = "empties a database"
	postgresOptions = "host,h= port,p= U,username= d,dbname= V:help "
	mysqlOptions    = "host,h= port,P= u,user= p,password=? D,database= S,socket= protocol= defaults-file= defaults-extra-file= default-character-set= V:help "
	mongoOptions    = "host,h= port= u,username= p,password= authenticationDatabase= uri=link d,db= "
)

// databaseTools are clients. Their rows call the options that matter
// "host", "port", "sql-text" and "sql-file".
var databaseTools = []Tool{
	{Names: "psql pgcli", Run: runPsql, Options: postgresOptions + "sql-text,c,command= sql-file,f,file=read o,output=write L,log-file=keep v,set,variable= " +
		"F,field-separator= R,record-separator= P,pset= T,table-attr="},
	{Names: "pg_dump pg_dumpall pg_isready pg_basebackup pgbench createdb createuser vacuumdb reindexdb", Options: postgresOptions + "f,file=write t= n= F= T= O=?", Run: connectPostgres},
	{Names: "pg_restore", Options: postgresOptions + "c,clean l,list:dry f,file=write t= n= F= j=", Run: runPgRestore},
	{Names: "dropdb pg_dropcluster", Options: postgresOptions, Does: action.Destroy, Detail: dropsDatabase},
	{Names: "mysql mariadb mycli mysqlsh", Options: mysqlOptions + "sql-text,e,execute,init-command=", Run: runMySQL},
	{Names: "mysqldump mariadb-dump mysqlshow mysqlcheck", Options: mysqlOptions + "r,result-file=write w,where=", Run: connectServer},
	{Names: "mysqladmin mariadb-admin", Options: mysqlOptions, Run: connectServer, Subs: []Tool{{Names: "drop", Does: action.Destroy, Detail: dropsDatabase}}},
	{Names: "sqlite duckdb litecli", Style: SingleDash | Exact, Options: "sql-text,cmd,c,s= sql-file,init=read separator= nullvalue= newline= vfs= readonly:dry", Run: runSQLite},
	{Names: "sqlcmd", Options: "host,S= U= P= d= sql-text,Q,q= sql-file,i=read o=write h=", Run: runSQLOptions},
	{Names: "clickhouse-client clickhouse", Options: "host,h= port= u,user= password= d,database= sql-text,q,query= sql-file,queries-file=read", Run: runSQLOptions},
	{Names: "cqlsh cockroach", Options: "host= port= url=link u= p= k= sql-text,e,execute= sql-file,f,file=read", Run: runSQLOptions},
	{Names: "snow", Run: runClient, Subs: []Tool{{Names: "sql", Options: "sql-text,q,query= sql-file,f,filename=read", Run: runSQLOptions}}},
	{Names: "snowsql usql trino", Options: "sql-text,q,query,c,command,execute= sql-file,f,filename,file=read", Operands: "link", Run: runSQLOptions},
	{Names: "redis-cli valkey-cli keydb-cli", Style: InOrder | Exact, Run: runRedis, Options: "host,h= port,p= u=link s= a,pass= user= n= r= i= d= t= " +
		"pattern= eval=read rdb=write cacert= cert= key= sni= cluster="},
	{Names: "mongo mongosh", Style: Exact, Options: mongoOptions + "eval= f,file=read", Run: runMongo},
	{Names: "mongodump mongoexport", Style: Exact, Options: mongoOptions + "o,out=keep", Operands: "link", Run: connectServer},
	{Names: "mongorestore mongoimport", Style: Exact, Options: mongoOptions + "dryRun:dry", Operands: "link", Run: runMongoRestore},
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
var mongoCall = lazy.Regexp(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|//.*|(\.drop(?:Database)?\s*\(|\.(?:deleteMany|remove)\s*\(\s*(?:\{\s*\})?\s*\)|\bdropDatabase\s*:)`)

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
