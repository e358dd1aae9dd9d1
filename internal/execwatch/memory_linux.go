package execwatch

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"

	"golang.org/x/sys/unix"
)

const (
	// blockSize divides every page size, so a block is mapped whole or not at all.
	blockSize = 4096
	// maxArguments is above what the kernel lets one exec carry, which is 6 MiB.
	maxArguments = 8 << 20
)

// memory reads strings from another process. An exec's strings mostly share a few
// blocks, so it keeps those that it has read. It is reused from call to call.
type memory struct {
	pid, fd     int
	pointerSize int
	left        int
	blocks      [32]struct {
		loaded  bool
		address uint64
		data    [blockSize]byte
	}
}

func (m *memory) open(pid, pointerSize int) {
	m.pid, m.fd, m.pointerSize, m.left = pid, -1, pointerSize, maxArguments
	for i := range m.blocks {
		m.blocks[i].loaded = false
	}
}

func (m *memory) close() {
	if m.fd >= 0 {
		_ = unix.Close(m.fd)
	}
}

// load fills block. Where a container forbids process_vm_readv, it uses the slower
// /proc/PID/mem.
func (m *memory) load(block *[blockSize]byte, start uint64) (n int, err error) {
	if m.fd < 0 {
		local := []unix.Iovec{{Base: &block[0], Len: blockSize}}
		n, err = unix.ProcessVMReadv(m.pid, local, []unix.RemoteIovec{{Base: uintptr(start), Len: blockSize}}, 0)
		if err == nil {
			return n, nil
		}
		if m.fd, err = unix.Open("/proc/"+strconv.Itoa(m.pid)+"/mem", unix.O_RDONLY|unix.O_CLOEXEC, 0); err != nil {
			return 0, err
		}
	}
	return unix.Pread(m.fd, block[:], int64(start))
}

// at returns the bytes from address to the end of its block, until the next call.
func (m *memory) at(address uint64) ([]byte, error) {
	start := address &^ (blockSize - 1)
	block := &m.blocks[start/blockSize%uint64(len(m.blocks))]
	if !block.loaded || block.address != start {
		n, err := m.load(&block.data, start)
		if block.loaded, block.address = n == blockSize, start; !block.loaded {
			return nil, fmt.Errorf("its arguments are out of reach: %w", cmp.Or[error](err, unix.EFAULT))
		}
	}
	return block.data[address-start:], nil
}

func (m *memory) string(address uint64) (string, error) {
	var text []byte
	for {
		chunk, err := m.at(address + uint64(len(text)))
		if err != nil {
			return "", err
		}
		chunk, _, ended := bytes.Cut(chunk, []byte{0})
		if m.left -= len(chunk) + 1; m.left < 0 {
			return "", unix.E2BIG
		}
		if ended {
			return string(text) + string(chunk), nil
		}
		text = append(text, chunk...)
	}
}

// strings reads a list of pointers to strings, which ends with a null pointer.
func (m *memory) strings(address uint64) ([]string, error) {
	list := make([]string, 0, 64)
	for ; address != 0; address += uint64(m.pointerSize) {
		var pointer [8]byte
		for have := 0; have < m.pointerSize; {
			chunk, err := m.at(address + uint64(have))
			if err != nil {
				return nil, err
			}
			have += copy(pointer[have:m.pointerSize], chunk)
		}
		target := binary.LittleEndian.Uint64(pointer[:])
		if target == 0 {
			break
		}
		item, err := m.string(target)
		if err != nil {
			return nil, err
		}
		list = append(list, item)
	}
	return list, nil
}
