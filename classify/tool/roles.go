package tool

import (
	"slices"
	"strings"
)

// A role says what a program does with an operand or an option's value.
type role uint8

const (
	roleText role = iota
	roleRead
	roleReadTree
	roleWrite
	roleKeep
	roleDelete
	roleDeleteTree
	roleURL
	roleLink
	roleHost
	roleDir
	roleShell
	roleDry
	roleHelp
)

// roles names the roles for use in rows. For files, "-" is a standard stream.
var roles = [...]string{
	roleText:       "text",        // nothing; the default
	roleRead:       "read",        // reads the file
	roleReadTree:   "read-tree",   // reads it and all beneath it
	roleWrite:      "write",       // creates or replaces the file
	roleKeep:       "keep",        // creates it, appends to it, or puts files into it
	roleDelete:     "delete",      // removes it
	roleDeleteTree: "delete-tree", // removes it and all beneath it
	roleURL:        "url",         // connects; the scheme may be left out
	roleLink:       "link",        // connects if it is a URL with a scheme
	roleHost:       "host",        // connects to [user@]host[:port]
	roleDir:        "dir",         // works in that folder
	roleShell:      "shell",       // runs it as shell text
	roleDry:        "dry",         // a dry run, unless the value is false or none
	roleHelp:       "help",        // prints help and does nothing else
}

func roleNamed(name string) role {
	if name == "" {
		return roleText
	}
	i := slices.Index(roles[:], name)
	if i < 0 {
		panic("tool: a row names the unknown role " + name)
	}
	return role(i)
}

// A layout gives roles to operands: some first, one repeated, some last.
type layout struct {
	first, last []role
	repeated    role
}

func newLayout(list string) layout {
	var l layout
	side := &l.first
	for name := range strings.FieldsSeq(list) {
		if name, repeats := strings.CutSuffix(name, "..."); repeats {
			l.repeated, side = roleNamed(name), &l.last
		} else {
			*side = append(*side, roleNamed(name))
		}
	}
	return l
}

// role returns the role of operand i out of n.
func (l layout) role(i, n int) role {
	switch {
	case i < len(l.first):
		return l.first[i]
	case n-i <= len(l.last):
		return l.last[len(l.last)-(n-i)]
	}
	return l.repeated
}

// applyRoles reports what the roles say, and returns c in its new folder.
func (a *Args) applyRoles(c Call) Call {
	for _, o := range a.Opts {
		if o.option != nil && o.option.role == roleDir && o.Value != "" {
			c.Dir = c.Path(o.Value)
		}
	}
	for _, o := range a.Opts {
		if o.option != nil {
			a.apply(c, o.option.role, o.Value)
		}
	}
	for i, word := range a.Operands {
		a.apply(c, a.spec.operands.role(i, len(a.Operands)), word)
	}
	return c
}

func (a *Args) apply(c Call, r role, word string) {
	if word == "" || word == "-" || a.Dry && r >= roleWrite && r <= roleDeleteTree {
		return
	}
	switch r {
	case roleRead:
		c.Read(word)
		a.inputs = append(a.inputs, word)
	case roleReadTree:
		c.ReadTree(word)
	case roleWrite:
		c.Write(word)
	case roleKeep:
		c.Keep(word)
	case roleDelete:
		c.Delete(word)
	case roleDeleteTree:
		c.DeleteTree(word)
	case roleURL, roleHost:
		c.ConnectURL(word)
	case roleLink:
		c.connectIfURL(word)
	case roleShell:
		c.Host.Shell(c, word)
	}
}
