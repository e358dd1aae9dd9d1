package e2e

import (
	"slices"
	"testing"

	"agentrelay/internal/rig"
	"agentrelay/internal/trust"
)

func TestTrustFindsTheOwnersRegistries(t *testing.T) {
	t.Parallel()
	const settings = `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://maven.apache.org/SETTINGS/1.0.0
    https://maven.apache.org/xsd/settings-1.0.0.xsd">
  <!-- <url>https://old.example</url>
  --><mirrors><mirror><url>https://Nexus.example/maven</url></mirror></mirrors></settings>`
	const storage = "storage.googleapis.com"
	for _, test := range []struct {
		name, file, text, variable string
		want, not                  []string
	}{
		{name: "a Maven mirror", file: "../.m2/settings.xml", text: settings, want: []string{"nexus.example"}, not: []string{"maven.apache.org", "www.w3.org", "old.example"}},
		{name: "a registry on this machine", file: "../.npmrc", text: "registry=http://localhost:4873/\r\n; registry=https://old.example\r\n", want: []string{"localhost:4873"}, not: []string{"localhost", "old.example"}},
		{name: "a password with an @", file: "../.npmrc", text: "registry=https://me:p@ss@npm.example/ # not https://old.example\n", want: []string{"npm.example"}, not: []string{"ss", "old.example"}},
		{name: "the project's own settings", file: ".npmrc", text: "registry=https://planted.example/\n", not: []string{"planted.example"}},
		{name: "a Go proxy with a one-word name", file: "go.mod", variable: "GOPROXY=http://athens:3000,direct", want: []string{"athens"}, not: []string{storage}},
		{name: "a Go proxy with no scheme", variable: "GOPROXY=go.example,direct", want: []string{"go.example"}},
		{name: "Go's default proxy", file: "server/go.mod", want: []string{storage}},
		{name: "no Go project", not: []string{storage}},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			m := rig.New(t).OnPath(rig.Need(t, "go"))
			// These only have to be there: their settings are read from files.
			m.Write("../bin/java", "#!/bin/sh\n")
			m.Write("../bin/npm", "#!/bin/sh\n")
			m = m.With("PATH=" + m.Home + "/bin:" + m.Getenv("PATH"))
			if test.file != "" {
				m.Write(test.file, test.text)
			}
			if test.variable != "" {
				m = m.With(test.variable)
			}
			m.Relay("install", "--yes").OK()
			record, err := trust.Load(m.State())
			if err != nil {
				t.Fatal(err)
			}
			for _, host := range slices.Concat(test.want, test.not) {
				if slices.Contains(record.Registries, host) != slices.Contains(test.want, host) {
					t.Errorf("%s is misplaced: the registries are %q", host, record.Registries)
				}
			}
		})
	}
}
