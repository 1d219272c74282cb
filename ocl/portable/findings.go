package portable

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/oclrun/oclrun/internal/clc/sig"
	"github.com/oclrun/oclrun/ocl/sigparse"
)

// A place is where something is needed. Its token says which of two places comes first in the preprocessed
// source, which positions in different files don't.
type place struct {
	sig.Position
	token int
}

func (c *checker) at(token int) place { return place{c.unit.Position(token), token} }

// apart returns the place of something that is known only by its position. It counts as after every token.
func apart(pos sig.Position) place { return place{pos, math.MaxInt} }

// A topic is what one finding is about.
type topic struct{ rule, subject string }

type topicLine struct {
	topic
	file string
	line int
}

// findings gathers one Finding for each topic, from reports that come in any order.
type findings struct {
	list    []*finding
	byTopic map[topic]*finding
	counted map[topicLine]bool
}

type finding struct {
	Finding
	token int
}

func newFindings() findings {
	return findings{byTopic: map[topic]*finding{}, counted: map[topicLine]bool{}}
}

func (all *findings) has(rule, subject string) bool { return all.byTopic[topic{rule, subject}] != nil }

// report counts a line for a topic. The first place gives the finding its position and its message.
func (c *checker) report(at place, rule, subject, format string, args ...any) {
	all, t := &c.findings, topic{rule, subject}
	f, known := all.byTopic[t]
	if !known {
		f = new(finding)
		all.list, all.byTopic[t] = append(all.list, f), f
	}
	if !known || at.token < f.token {
		f.Pos, f.Rule, f.Message, f.token = sigparse.Position(at.Position), rule, fmt.Sprintf(format, args...), at.token
	}
	if line := (topicLine{t, at.File, at.Line}); !all.counted[line] {
		all.counted[line] = true
		f.Lines++
	}
}

func (all *findings) sorted() (sorted []Finding) {
	slices.SortStableFunc(all.list, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Column-b.Pos.Column, cmp.Compare(a.token, b.token))
	})
	for _, f := range all.list {
		sorted = append(sorted, f.Finding)
	}
	return sorted
}
