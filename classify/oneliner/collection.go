package oneliner

import (
	"cmp"
	"slices"
	"strconv"
)

// collects returns its arguments as one list or map, as dict() and Object.assign() do.
func collects(c call) value {
	var items []value
	for _, arg := range c.args {
		if arg.key != "" {
			items = appendItem(items, arg)
		} else {
			items = appendItem(items, c.spreadOf(arg))
		}
	}
	return listOf(items)
}

// slicesFrom is list.slice(start).
func slicesFrom(c call) value {
	all := c.arg(0)
	start, err := strconv.Atoi(c.arg(1).text)
	if err != nil || all.shape != list || len(c.args) != 2 || start < 0 || start > len(all.items) {
		return derived(all)
	}
	return listOf(slices.Clip(all.items[start:]))
}

func pushes(c call) value { return c.extend(c.arg(0), c.from(1).args...) }

// concatenates is Python's list.extend(list), and the concat of others.
func concatenates(c call) value {
	v := c.add(c.arg(0), c.arg(1))
	if c.Language.lines {
		c.set(c.arg(0).from, v)
	}
	return v
}

// entries returns the pairs of a map's keys and values, or of a list's positions
// and items.
func entries(c call) value {
	all := c.arg(0)
	if all.shape != list || !c.mayCopy(len(all.items)) {
		return derived(all)
	}
	pairs := make([]value, len(all.items))
	for i, item := range all.items {
		pairs[i] = listOf([]value{text(cmp.Or(item.key, strconv.Itoa(i))), item.detached()})
	}
	return listOf(pairs)
}

// column is an effect that returns the keys (0) or the values (1) of a map.
func column(n int) effect {
	return func(c call) value {
		pairs := entries(c)
		for i, pair := range pairs.items {
			pairs.items[i] = pair.items[n]
		}
		return pairs
	}
}
