package classify

import "iter"

// A table is an immutable map from names to values. A changed copy shares all
// but one path with the original, which makes states cheap to keep and compare.
// The zero table is empty.
type table[V any] struct{ rows *[fanOut]*row[V] }

const fanOut = 16

// A row holds chains of entries, by the second part of their hash.
type row[V any] [fanOut]*entry[V]

type entry[V any] struct {
	name  string
	value *V
	next  *entry[V]
}

func slot(name string) (int, int) {
	hash := 0
	for i := range len(name) {
		hash = (hash*31 + int(name[i])) % 65521
	}
	return hash / fanOut % fanOut, hash % fanOut
}

func (t table[V]) row(i int) *row[V] {
	if t.rows == nil {
		return nil
	}
	return t.rows[i]
}

func (r *row[V]) chain(j int) *entry[V] {
	if r == nil {
		return nil
	}
	return r[j]
}

// empty reports whether nothing was ever put in t.
func (t table[V]) empty() bool { return t.rows == nil }

// get returns a name's value, or nil.
func (t table[V]) get(name string) *V {
	i, j := slot(name)
	for n := t.row(i).chain(j); n != nil; n = n.next {
		if n.name == name {
			return n.value
		}
	}
	return nil
}

// with returns a table in which name has the value, which may be nil.
func (t table[V]) with(name string, value *V) table[V] {
	i, j := slot(name)
	rows, r := new([fanOut]*row[V]), new(row[V])
	if t.rows != nil {
		*rows = *t.rows
	}
	if rows[i] != nil {
		*r = *rows[i]
	}
	rows[i], r[j] = r, &entry[V]{name, value, r[j].without(name)}
	return table[V]{rows}
}

func (n *entry[V]) without(name string) *entry[V] {
	switch {
	case n == nil:
		return nil
	case n.name == name:
		return n.next
	}
	if rest := n.next.without(name); rest != n.next {
		return &entry[V]{n.name, n.value, rest}
	}
	return n
}

// changes yields, perhaps twice, each name whose value is not shared with other.
func (t table[V]) changes(other table[V]) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < fanOut && t.rows != other.rows; i++ {
			a, b := t.row(i), other.row(i)
			for j := 0; j < fanOut && a != b; j++ {
				x, y := a.chain(j), b.chain(j)
				if x != y && (!x.unshared(other, yield) || !y.unshared(t, yield)) {
					return
				}
			}
		}
	}
}

func (n *entry[V]) unshared(other table[V], yield func(string) bool) bool {
	for ; n != nil; n = n.next {
		if other.get(n.name) != n.value && !yield(n.name) {
			return false
		}
	}
	return true
}

// names yields the names that have a value.
func (t table[V]) names() iter.Seq[string] { return t.changes(table[V]{}) }
