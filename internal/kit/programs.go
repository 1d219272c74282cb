package kit

import "io"

// Programs are a State's built programs, by whatever tells them apart. With a
// program at hand, a call needn't preprocess its source to find it in the
// device's cache. The zero value is empty. The State's lock guards it.
type Programs[K comparable, P io.Closer] struct{ built map[K]P }

// Get returns the program for key. It calls build until that has succeeded once.
func (ps *Programs[K, P]) Get(key K, build func(K) (P, error)) (P, error) {
	if p, ok := ps.built[key]; ok {
		return p, nil
	}
	p, err := build(key)
	if err != nil {
		return p, err
	}
	if ps.built == nil {
		ps.built = map[K]P{}
	}
	ps.built[key] = p
	return p, nil
}

// Close closes the programs.
func (ps *Programs[K, P]) Close() {
	for _, p := range ps.built {
		p.Close()
	}
	ps.built = nil
}
