// Package tool knows what programs do with their arguments. It runs nothing.
//
// [Run] takes a [Call], looks its program up in one table, and reports actions to
// the call's [Host], which also evaluates whatever the program would start. It
// returns what the program would print, as far as that is known, so that a
// pipeline or a substitution can be followed.
//
// The table is made of [Tool] rows, in one file for each area. A row says as much
// as it can in data: its options, the role of each operand, and what a subcommand
// does. One parser turns the words into [Args]. A row's Run function is for the
// rest, and the functions in behaviour.go and verb.go serve many rows.
//
// A program with no row is judged by the shape of its arguments, in unknown.go.
// docs/tools.md says where the lines are drawn.
package tool
