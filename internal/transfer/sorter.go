package transfer

import (
	"bufio"
	"bytes"
	"container/heap"
	"errors"
	"io"
	"slices"

	"shortlist/internal/lib/pace"
	"shortlist/internal/lib/tempfile"
)

const (
	// runBytes is about how much memory a sorter fills before it writes a sorted run to disk.
	runBytes = 8 << 20
	// sliceBytes is the memory that a record takes in addition to its own bytes.
	sliceBytes = 24
	// runBuffer is the memory that each run takes while they are merged: 1/512 of its size.
	runBuffer = 16 << 10
)

// sorter implements board.Sorter with an external merge sort, for records of up to 255 bytes. What does not fit in
// memory goes to a temporary file, in sorted runs. Its owner must call Close.
//
// lanrat/extsort is not used because it took 50% more CPU time and memory.
type sorter struct {
	maxBytes int // of a run in memory
	pacer    pace.Pacer

	data    []byte
	records [][]byte      // slices of data, or of the array that data had before it grew
	file    tempfile.File // has each record after a byte with its length
	ends    []int64       // where each run ends in the file
}

func newSorter(maxBytes int) *sorter {
	return &sorter{maxBytes: maxBytes, pacer: pace.Pacer{TimeSlice: pace.LongTimeSlice}}
}

func (s *sorter) Close() {
	if s.file.File != nil {
		_ = s.file.Close() // its content is no longer needed
	}
}

func (s *sorter) Add(record []byte) error {
	if len(record) > cap(s.data)-len(s.data) {
		s.data = slices.Grow(s.data, len(s.data)) // doubles, since records keep the old arrays alive
	}
	s.data = append(s.data, record...)
	s.records = append(s.records, s.data[len(s.data)-len(record):])
	if len(s.data)+sliceBytes*len(s.records) < s.maxBytes {
		return nil
	}
	return s.writeRun()
}

func (s *sorter) sort() {
	slices.SortFunc(s.records, func(a, b []byte) int {
		s.pacer.Step()
		return bytes.Compare(a, b)
	})
}

func (s *sorter) writeRun() (err error) {
	var start int64
	if len(s.ends) > 0 {
		start = s.ends[len(s.ends)-1]
	} else if s.file, err = tempfile.New(); err != nil {
		return err
	}
	s.sort()
	out := bufio.NewWriterSize(s.file, runBuffer)
	for _, record := range s.records {
		_ = out.WriteByte(byte(len(record))) // Flush reports it
		_, _ = out.Write(record)
	}
	s.ends = append(s.ends, start+int64(len(s.data)+len(s.records)))
	s.data, s.records = s.data[:0], s.records[:0]
	return tempfile.WriteError(out.Flush())
}

func (s *sorter) Sorted(each func(record []byte) error) (err error) {
	if len(s.ends) == 0 {
		s.sort()
		for i := 0; i < len(s.records) && err == nil; i++ {
			err = each(s.records[i])
		}
		return err
	}
	if len(s.records) > 0 {
		if err := s.writeRun(); err != nil {
			return err
		}
	}
	s.data, s.records = nil, nil
	return s.merge(each)
}

func (s *sorter) merge(each func(record []byte) error) error {
	var (
		runs  runHeap
		start int64
	)
	for _, end := range s.ends {
		r := &runReader{in: bufio.NewReaderSize(io.NewSectionReader(s.file, start, end-start), runBuffer)}
		if _, err := r.next(); err != nil {
			return err
		}
		runs, start = append(runs, r), end
	}
	for heap.Init(&runs); len(runs) > 0; {
		if err := each(runs[0].record); err != nil {
			return err
		}
		switch more, err := runs[0].next(); {
		case err != nil:
			return err
		case more:
			heap.Fix(&runs, 0)
		default:
			heap.Pop(&runs)
		}
	}
	return nil
}

// runReader reads one sorted run back.
type runReader struct {
	in     *bufio.Reader
	record []byte // the one that was last read
}

func (r *runReader) next() (found bool, _ error) {
	length, err := r.in.ReadByte()
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	if err == nil {
		r.record = slices.Grow(r.record[:0], int(length))[:length]
		_, err = io.ReadFull(r.in, r.record)
	}
	return err == nil, err
}

// runHeap implements heap.Interface. Its first run has the least record.
type runHeap []*runReader

func (h *runHeap) Len() int           { return len(*h) }
func (h *runHeap) Less(i, j int) bool { return bytes.Compare((*h)[i].record, (*h)[j].record) < 0 }
func (h *runHeap) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *runHeap) Push(r any)         { *h = append(*h, r.(*runReader)) }

func (h *runHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
