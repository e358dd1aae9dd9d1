package config_test

import (
	"encoding/json"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/invopop/jsonschema"
	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"agentrelay/internal/config"
	"agentrelay/internal/rig"
)

func oneOf[T ~string](choices ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, choice)
	}
	return schema
}

// scalars describes the types that are written as text.
var scalars = map[reflect.Type]*jsonschema.Schema{
	reflect.TypeFor[time.Duration]():           {Type: "string", Pattern: `^(0|([0-9.]+ ?(ms|s|m|h) ?)+)$`},
	reflect.TypeFor[config.Bytes]():            {Type: "string", Pattern: `^[0-9.]+ ?[kKmMgGtT]i?[bB]?$`},
	reflect.TypeFor[config.Words]():            {Type: "string"},
	reflect.TypeFor[config.Rule]():             oneOf(config.Rules...),
	reflect.TypeFor[config.Push]():             oneOf(config.PushNever, config.PushVerified),
	reflect.TypeFor[config.UnsupervisedPush](): oneOf(config.UnsupervisedAsk, config.UnsupervisedAllow),
	reflect.TypeFor[config.Mode]():             oneOf(config.ModeAuto, config.ModeNative, config.ModeDocker, config.ModeOff),
}

// finish gives each key its meaning from the manual, and lets lists and sections be
// written as the parser takes them.
func finish(t *testing.T, section *jsonschema.Schema, prefix, manual string) {
	for pair := section.Properties.Oldest(); pair != nil; pair = pair.Next() {
		key, schema := prefix+pair.Key, *pair.Value
		switch schema.Type {
		case "object":
			finish(t, pair.Value, key+".", manual)
			pair.Value = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{pair.Value, {Type: "null"}}}
			continue
		case "array":
			list := schema
			schema = jsonschema.Schema{AnyOf: []*jsonschema.Schema{&list, list.Items, {Type: "null"}}}
			if pair.Value = &schema; list.Items.Type == "object" {
				finish(t, list.Items, key+"[].", manual)
				continue
			}
		}
		row := regexp.MustCompile("(?m)^\\|[^|]*`" + regexp.QuoteMeta(key) + "`[^|]*\\|[^|]*\\| (.*) \\|$").FindStringSubmatch(manual)
		if row == nil {
			t.Fatalf("docs/config.md does not describe %s", key)
		}
		schema.Description = regexp.MustCompile(`\[([^]]+)\]\([^)]+\)`).ReplaceAllString(row[1], "$1")
		pair.Value = &schema
	}
}

func schemaText(t *testing.T) string {
	manual, err := os.ReadFile(rig.Root() + "/docs/config.md")
	if err != nil {
		t.Fatal(err)
	}
	reflector := jsonschema.Reflector{
		FieldNameTag: "yaml", RequiredFromJSONSchemaTags: true, DoNotReference: true, Anonymous: true,
		Mapper: func(t reflect.Type) *jsonschema.Schema { return scalars[t] },
	}
	schema := reflector.Reflect(config.Config{})
	schema.Title, schema.Comments = config.File, "Generated from the config's structs by `make generate`."
	finish(t, schema, "", string(manual))
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}

func TestGeneratedSchema(t *testing.T) {
	rig.Generated(t, "docs/config.schema.json", schemaText(t))
}

func TestSchemaAgreesWithTheParser(t *testing.T) {
	document, err := validator.UnmarshalJSON(strings.NewReader(schemaText(t)))
	compiler := validator.NewCompiler()
	if err == nil {
		err = compiler.AddResource("schema.json", document)
	}
	if err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("schema.json")
	for _, text := range []string{
		`{}`,
		`{"guards": {"forbid_path": "secrets/", "disable": ["publish"], "forbid_cmd": ["make deploy"]}, "network": null}`,
		`{"validators": [{"run": "make", "timeout": "1h30m"}], "isolation": {"mode": "off", "memory": "4g", "cpus": 1.5}}`,
		`{"guard": {}}`,
		`{"guards": {"push": "always"}}`,
		`{"guards": {"disable": "git-pull"}}`,
		`{"validators": [{"run": "make", "timeout": "soon"}]}`,
		`{"isolation": {"memory": "4"}}`,
		`{"budget": {"attempts": 1.5}}`,
	} {
		instance, _ := validator.UnmarshalJSON(strings.NewReader(text))
		_, parserErr := config.Parse([]byte(text))
		if schemaErr := schema.Validate(instance); (parserErr == nil) != (schemaErr == nil) {
			t.Errorf("%s: the parser says %v, the schema %v", text, parserErr, schemaErr)
		}
	}
}
