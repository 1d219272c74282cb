package linalg

import (
	"sync"

	"github.com/oclrun/oclrun/internal/rt"
)

// A hostJob is a job for one of gonum's calls. It changes no input until all results have reached the host.
type hostJob[T float] struct {
	*job[T]
	// downloads are the results' ways to the host, and stores put them in their places there.
	downloads []crossing
	stores    []func()
	spares    []*[]T
	// vet, if set, looks at the results once they have landed, and may turn them down.
	vet func() error
}

// upload returns copies of host matrices on the device.
func (j *hostJob[T]) upload(matrices ...hostMatrix[T]) []view[T] {
	views, crossings := make([]view[T], len(matrices)), make([]crossing, len(matrices))
	for i, h := range matrices {
		views[i] = j.room(h)
		crossings[i] = h.on(views[i].buf)
	}
	j.send(crossings...)
	return views
}

// uploadUnless uploads the inputs, and a last matrix that is only room if its content doesn't count.
func (j *hostJob[T]) uploadUnless(blank bool, matrices ...hostMatrix[T]) []view[T] {
	if last := len(matrices) - 1; blank {
		return append(j.upload(matrices[:last]...), j.room(matrices[last]))
	}
	return j.upload(matrices...)
}

// overwrite makes v the result for h, which is no input and so can take the download itself.
func (j *hostJob[T]) overwrite(h hostMatrix[T], v view[T]) {
	j.demandFinite(v)
	j.downloads = append(j.downloads, h.on(v.buf))
}

// store makes v's part the result for that part of h. v is a whole buffer, laid out as h is.
// It returns the memory in which all of v lands.
func (j *hostJob[T]) store(h hostMatrix[T], v view[T]) (landed []T) {
	j.demandFinite(v)
	if j.err != nil {
		return nil
	}
	landed = j.spare(h.rows * h.cols)
	j.downloads = append(j.downloads, sliceOn(v.buf, landed))
	j.stores = append(j.stores, func() {
		for i := range h.rows {
			from, to := max(i-v.below, 0), min(i+v.above+1, h.cols)
			copy(h.data[i*h.stride+from:i*h.stride+to], landed[i*h.cols+from:])
		}
	})
	return landed
}

// storeAs makes a buffer of E the result for a slice of numbers.
func storeAs[E, N int | int32 | float64, T float](j *hostJob[T], dst []N, buffer rt.Resident) {
	landed := make([]E, len(dst))
	j.downloads = append(j.downloads, sliceOn(buffer, landed))
	j.stores = append(j.stores, func() { convert(dst, landed) })
}

func convert[To, From int | int32 | float64](dst []To, src []From) []To {
	for i, v := range src {
		dst[i] = To(v)
	}
	return dst
}

// spares holds host memory for results to land in, as *[]float32 and as *[]float64. Fresh pages cost more than the transfer.
var spares [2]sync.Pool

func (j *hostJob[T]) spare(n int) []T {
	s, ok := spares[sizeOf[T]()/8].Get().(*[]T)
	if !ok || len(*s) < n {
		s = new(make([]T, n))
	}
	j.spares = append(j.spares, s)
	return (*s)[:n]
}

// deliver brings the results to their places, unless the job has failed or has a finding.
func (j *hostJob[T]) deliver() {
	j.inspect()
	j.fetch(j.downloads...)
	if j.err == nil && j.vet != nil {
		j.err = j.vet()
	}
	for i := 0; i < len(j.stores) && j.err == nil; i++ {
		j.stores[i]()
	}
	for _, s := range j.spares {
		spares[sizeOf[T]()/8].Put(s)
	}
}
