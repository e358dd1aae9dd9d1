package journal

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

// A Position is a place in the journal. The zero Position is its start.
type Position struct {
	File   int   `json:"file"`
	Offset int64 `json:"offset"`
}

const fileName = "%06d.jsonl"

func path(dir string, number int) string { return filepath.Join(dir, fmt.Sprintf(fileName, number)) }

// files returns the numbers of a journal's files, in order.
func files(dir string) ([]int, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	var numbers []int
	for _, entry := range entries {
		var number int
		if _, err := fmt.Sscanf(entry.Name(), fileName, &number); err == nil && entry.Name() == fmt.Sprintf(fileName, number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}
