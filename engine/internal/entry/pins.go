package entry

import (
	"slices"

	"github.com/thinklog/thinklog/store"
)

// Pins returns a project's pins, the latest first. Each is listed for its own target, and again for all that has replaced that.
func (s *Snapshot) Pins(project store.ID) ([]store.Pin, error) {
	if pins, known := s.pins[project]; known {
		return pins, nil
	}
	stated, err := s.Journal.Pins(project)
	if err != nil {
		return nil, err
	}
	var pins []store.Pin
	for _, pin := range stated {
		target, err := s.Entry(pin.Target)
		if err != nil {
			return nil, err
		}
		replacements, err := s.Replacements(target)
		if err != nil {
			return nil, err
		}
		for _, e := range append(replacements, target) {
			pins = append(pins, store.Pin{In: pin.In, Target: e.Seq})
		}
	}
	s.pins[project] = pins
	return pins, nil
}

// MayBePinned reports whether e is a thought that stands, or a dead end that nothing replaces.
func MayBePinned(e *store.Entry) bool {
	return Recallable(e) && !KindOf(e.Kind).Captured && (e.Standing.Stands() || e.Standing.DeadEnd() && !Superseded(e))
}

// IsPinned reports whether e is pinned today.
func (s *Snapshot) IsPinned(e *store.Entry) (bool, error) {
	if !MayBePinned(e) {
		return false, nil
	}
	pins, err := s.Pins(e.Project)
	return slices.ContainsFunc(pins, func(p store.Pin) bool { return p.Target == e.Seq }), err
}
