package classify

// Beyond these limits a command is unreadable. A script file that passes one is
// instead left to the layers that see it run.
const (
	maxText        = 16 << 20  // bytes of shell text
	maxFile        = 4 << 20   // bytes of a file that is read
	maxDepth       = 500       // nested statements, expansions and programs
	maxParserStack = 4000      // call frames of the parser
	maxSteps       = 200_000   // statements, words and actions
	maxBytes       = 256 << 20 // bytes parsed, expanded and copied
	maxBraces      = 256       // opening braces in one word
	maxBraceWords  = 10_000    // words from one brace expansion
	maxRepairBytes = 4 << 20   // bytes parsed again for the repairs of one text

	maxScriptSteps    = 40_000 // for one script file, with all that it runs
	maxScriptBytes    = 32 << 20
	scriptsAtFullCost = 4 // how many such files one request pays for
)

// Beyond these limits values become less precise, and nothing is refused.
const (
	maxWorlds    = 8      // possible states kept apart
	maxLoopItems = 1024   // items of a for loop taken one by one
	maxRounds    = 64     // rounds of another loop taken one by one
	maxWidenings = 6      // further rounds, over merged states
	maxTestWords = 64     // arguments of test
	maxRecursion = 6      // calls of a function from itself
	maxEntries   = 20_000 // folder entries listed for globs and find
	maxLinkHops  = 16     // links, or variables that name another, in a row
)

// A limitError is what evaluation panics with to unwind when it passes a limit.
type limitError string

const (
	errTooLong    limitError = "the command is longer than 16 MiB; put the data in a file"
	errTooDeep    limitError = "the command is nested too deeply; split it up"
	errTooMuch    limitError = "the command takes more than 200,000 steps to follow; split it up"
	errTooLarge   limitError = "the command expands to more than 256 MiB; split it up"
	errManyBraces limitError = "a brace expansion has more than 256 braces or 10,000 words; use a loop"
)

// What other work costs, in bytes.
const (
	itemSize  = 16   // copying an item of a list
	fieldCost = 256  // making a field
	nodeCost  = 256  // evaluating a node of the syntax tree
	mergeCost = 1024 // merging a variable of two states
)

// A budget is the work that may still be done.
type budget struct{ steps, bytes int }

func (e *evaluator) step(n int) {
	if e.budget.steps -= n; e.budget.steps < 0 {
		panic(errTooMuch)
	}
}

// charge pays for handling n bytes.
func (e *evaluator) charge(n int) {
	if e.budget.bytes -= n; e.budget.bytes < 0 {
		panic(errTooLarge)
	}
}

// hurried reports whether so much is spent that loops should be summarised.
func (e *evaluator) hurried() bool {
	if e.script {
		return e.budget.steps < maxScriptSteps/2 || e.budget.bytes < maxScriptBytes/2
	}
	return e.budget.steps < maxSteps/2 || e.budget.bytes < maxBytes/4
}

// enter pays for one level of nesting, until leave.
func (e *evaluator) enter() {
	e.charge(nodeCost)
	if e.depth++; e.depth > maxDepth {
		panic(errTooDeep)
	}
}

func (e *evaluator) leave() { e.depth-- }
