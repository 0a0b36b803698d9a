//go:build linux

package kernel

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/thinklog/thinklog/search/internal/mapped"
)

// arena maps each slice from a file of its own, between two pages that cannot be read or written.
type arena struct {
	t     *testing.T
	atEnd bool // whether a slice touches the page after it, rather than the page before it
	dir   string
	files []*os.File
}

func (a *arena) check(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

func allocate[T any](a *arena, n int) []T {
	page, size := os.Getpagesize(), n*int(unsafe.Sizeof(*new(T)))
	end := page + RoundUp(size, page)
	file, err := os.CreateTemp(a.dir, "")
	a.check(err)
	a.check(file.Truncate(int64(end + page)))
	memory, err := unix.Mmap(int(file.Fd()), 0, end+page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	a.check(err)
	a.t.Cleanup(func() { a.check(errors.Join(unix.Munmap(memory), file.Close())) })
	a.check(errors.Join(unix.Mprotect(memory[:page], unix.PROT_NONE), unix.Mprotect(memory[end:], unix.PROT_NONE)))
	a.files = append(a.files, file)
	start := page
	if a.atEnd {
		start = end - size
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&memory[start])), n)
}

// testMemory checks that a call stays within its slices, and that a fault in any of them can be recovered from.
// The function prepare allocates the slices and returns the call.
func testMemory(t *testing.T, prepare func(a *arena) func()) {
	dir := t.TempDir()
	run := func(call func()) error { return mapped.Guard(func() error { call(); return nil }) }
	for _, atEnd := range []bool{false, true} {
		a := &arena{t: t, atEnd: atEnd, dir: dir}
		call := prepare(a)
		a.check(run(call))
		for i, file := range a.files {
			info, err := file.Stat()
			a.check(errors.Join(err, file.Truncate(0)))
			// qemu gives no address with the fault, so there it looks like any other invalid access.
			if err := run(call); !errors.Is(err, mapped.ErrFault) && !strings.Contains(fmt.Sprint(err), "invalid memory address") {
				t.Errorf("got %v with the file of slice %d cut short", err, i)
			}
			a.check(file.Truncate(info.Size()))
		}
		a.check(run(call))
	}
}

func TestMemoryOfKernels(t *testing.T) {
	floats := allocate[float32]
	for name, prepare := range map[string]func(a *arena) func(){
		"Dot": func(a *arena) func() {
			x, y := allocate[int8](a, 192), allocate[int8](a, 192)
			return func() { runtime.KeepAlive(Dot(x, y)) }
		},
		"Hamming": func(a *arena) func() {
			distances, records, query := allocate[uint16](a, 7), allocate[byte](a, 6*64+48), allocate[byte](a, 48)
			return func() {
				Hamming(distances, records, 64, query)
				Hamming(distances, records[32:], 64, query[32:])
			}
		},
		"Product": func(a *arena) func() {
			dst, x, y := floats(a, Tile*3*Panel), floats(a, (Tile-1)*9+5), floats(a, 3*Panel*5)
			return func() { Product(dst, x, 9, y, 5) }
		},
		"Softmax": func(a *arena) func() {
			x := floats(a, 3*Panel)
			return func() { Softmax(x, len(x)) }
		},
		"GELU": func(a *arena) func() {
			x := floats(a, 3*Panel)
			return func() { GELU(x) }
		},
		"AddNorm": func(a *arena) func() {
			x, y, gain, bias := floats(a, 24), floats(a, 24), floats(a, 24), floats(a, 24)
			return func() { AddNorm(x, y, gain, bias, 1) }
		},
		"Set": func(a *arena) func() {
			x, q := floats(a, Tile*Block), Quantized{values: allocate[int8](a, Tile*Block), rotated: floats(a, Block)}
			return func() { q.Set(x, Block) }
		},
	} {
		t.Run(name, func(t *testing.T) { testMemory(t, prepare) })
	}
}

func TestMemoryOfProducts(t *testing.T) {
	eachProduct(t, func(t *testing.T, multiply func(Matrix, []float32, *Quantized), _ byte) {
		const rows = 2 * Tile
		for _, outputs := range []int{4 * Panel, 5 * Panel} {
			testMemory(t, func(a *arena) func() {
				m := NewMatrix(allocate[byte](a, MatrixSize(Block, outputs)), Block, outputs)
				x := Quantized{width: Block, values: allocate[int8](a, rows*Block), scales: allocate[float32](a, rows)}
				dst := allocate[float32](a, rows*outputs)
				return func() { multiply(m, dst, &x) }
			})
		}
	})
}
