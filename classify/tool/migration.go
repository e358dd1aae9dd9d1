package tool

import (
	"slices"
	"strings"

	"agentrelay/classify/action"
)

func init() { register(migrationTools) }

// migrationTools change a database's schema, and can empty it.
var migrationTools = []Tool{
	{Names: "prisma", Style: Exact, Options: "schema=", Subs: []Tool{
		{Names: "migrate", Subs: []Tool{{Names: "reset", Does: action.Destroy, Detail: emptiesDatabase}}},
		{Names: "db", Subs: []Tool{
			{Names: "push", Run: doesIf(action.Destroy, emptiesDatabase, "force-reset", "accept-data-loss")},
			{Names: "execute", Options: "sql-file,file=read", Run: runSQLOptions},
		}},
	}},
	{Names: "rails rake mix artisan ace sequelize typeorm mikro-orm console", Options: "n,dry-run,pretend:dry T,tasks:help h:help", Run: runTasks},
	{Names: "django-admin django manage.py", Subs: []Tool{
		{Names: "flush reset_db", Does: action.Destroy, Detail: emptiesDatabase},
		{Names: "migrate", Options: "plan,fake:dry", Run: runDjangoMigrate},
		{Names: "startproject startapp", Operands: "text keep"},
	}},
	{Names: "flyway liquibase dbmate migrate goose", Style: SingleDash | Exact, Options: "path= dir= source= database= url=", Run: runMigrator},
	{Names: "knex", Subs: []Tool{{Names: "migrate:rollback", Run: doesIf(action.Destroy, emptiesDatabase, "all")}}},
	{Names: "sqlx diesel", Subs: []Tool{{Names: "database db", Subs: []Tool{{Names: "drop reset", Does: action.Destroy, Detail: dropsDatabase}}}}},
	{Names: "alembic", Options: "c,config= n,name= x= sql:dry", Subs: []Tool{{Names: "downgrade", Subs: []Tool{{Names: "base", Does: action.Destroy, Detail: emptiesDatabase}}}}},
	{Names: "flask", Subs: []Tool{{Names: "db", Subs: []Tool{{Names: "downgrade", Subs: []Tool{{Names: "base", Does: action.Destroy, Detail: emptiesDatabase}}}}}}},
	{Names: "sqitch", Subs: []Tool{{Names: "revert", Does: action.Destroy, Detail: emptiesDatabase}}},
	{Names: "drizzle-kit", Subs: []Tool{{Names: "push", Run: doesIf(action.Destroy, emptiesDatabase, "force")}}},
}

const resettingTasks vocabulary = "db:drop db:drop:all db:reset db:purge db:truncate_all db:migrate:reset db:schema:load db:wipe db:migrate:undo:all " +
	"migrate:fresh migrate:reset migrate:refresh migration:fresh migration:reset migration:refresh schema:drop schema:fresh " +
	"doctrine:database:drop doctrine:schema:drop ecto.drop ecto.reset"

// runTasks is for frameworks whose operands are tasks. A test database is there
// to be reset.
func runTasks(c Call, a *Args) string {
	testing := c.Getenv("RAILS_ENV") == "test" || c.Getenv("MIX_ENV") == "test" || slices.Contains(a.Operands, "RAILS_ENV=test") ||
		strings.HasPrefix(a.Value("env"), "test")
	for _, task := range a.Operands {
		switch {
		case a.Dry:
		case resettingTasks.has(task) && !testing:
			c.Report(action.Destroy, emptiesDatabase)
		case task == "hex.publish", task == "release" && c.Name() == "rake":
			c.Report(action.Publish, publishesPackage)
		}
	}
	return writesByShape(c, a)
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
	case "manage.py", "setup.py", "artisan", "ace", "console", "rails", "rake":
		c.Argv = argv
		Run(c)
	}
}

func runDjangoMigrate(c Call, a *Args) string {
	if a.Operand(1) == "zero" && !a.Dry {
		c.Report(action.Destroy, "drops an app's tables")
	}
	return action.Unknown
}
