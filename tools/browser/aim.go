package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"reins/tools"
	"reins/tools/browser/outline"
)

// nameWait is how long an element that is given by its name is waited for.
const nameWait = 10 * time.Second

var errNoPage = errors.New("no page is open: navigate first")

// aimed is an element that a call has named.
type aimed struct {
	// given is how the call names it, and lasting how another visit to the page could.
	given, lasting target
	isField        bool
	// node is nil for a field that may show only once an earlier one has been filled.
	node *outline.Node
}

// prepared is a call with the elements that it names: the fields of a fill, else its target and then a drag's end.
type prepared struct {
	browse
	elements []aimed
}

// Aim finds the call's elements, whether they take passwords, and what a later run could know them by.
func (b browse) Aim(ctx context.Context, env *tools.Env) (aim tools.Aim, err error) {
	if !b.is(inputActions...) {
		return aim, nil
	}
	aim.Secrets, aim.Unsure = b.typed(), true
	browser := browserOf(env)
	browser.calling.Lock()
	defer browser.calling.Unlock()
	c := browser.current()
	if c == nil {
		return aim, errNoPage
	}
	s, err := beginStep(c, env)
	if err != nil {
		return aim, err
	}
	defer s.end()
	p := prepared{browse: b}
	if p.elements, err = s.findAll(ctx, b); err != nil {
		return aim, cmp.Or(context.Cause(ctx), err)
	}
	aim.Secrets, aim.Unsure = p.secrets()
	aim.Prepared, aim.Replay = p, func() tools.Replay { return tools.NewReplay("", p.forReplay(), "") }
	return aim, nil
}

// typed returns the text that the call sends to each of its elements.
func (b browse) typed() (texts []string) {
	switch {
	case b.is("fill"):
		for _, f := range b.fields() {
			texts = append(texts, strings.TrimRight(*f.Text, "\r\n"))
		}
	case b.is("key") && b.Keys == "":
		texts = append(texts, strings.TrimRight(b.text(), "\r\n"))
	case b.is("key"):
		// A password can be entered key by key.
		if chord, _ := parseChord(b.Keys); chord.last().text != "" && !chord.activates() {
			texts = append(texts, b.Keys)
		}
	}
	return texts
}

// secrets returns the texts that are bound for a password field, or for a field that could not be looked at yet.
func (p prepared) secrets() (secrets []string, unsure bool) {
	unsure = true
	for i, text := range p.typed() {
		n := p.elements[i].node
		isPassword := n != nil && n.IsPassword()
		if n == nil || isPassword {
			secrets, unsure = append(secrets, text), unsure && !isPassword
		}
	}
	return secrets, unsure && len(secrets) > 0
}

func (p prepared) forReplay() browse {
	b := p.browse
	b.Fields = slices.Clone(b.Fields)
	for i := range b.Fields {
		b.Fields[i].target = p.elements[i].lasting
	}
	if b.target().given() && len(p.elements) > 0 {
		lasting := p.elements[0].lasting
		b.Ref, b.Name, b.Nth = lasting.Ref, lasting.Name, lasting.Nth
	}
	if b.is("drag") && b.To != nil {
		b.To = &p.elements[1].lasting
	}
	return b
}

// findAll waits for the call's first element. A fill's other fields need not be there yet.
func (s *step) findAll(ctx context.Context, b browse) (elements []aimed, err error) {
	if b.is("dialog") {
		return nil, nil
	}
	elements = []aimed{{given: b.target()}}
	if b.is("drag") && b.To != nil {
		elements = append(elements, aimed{given: *b.To})
	}
	if b.is("fill") {
		elements = nil
		for _, f := range b.fields() {
			elements = append(elements, aimed{given: f.target, isField: true})
		}
	}
	err = s.awaitOnPage(ctx, func(page *outline.Page) error {
		for i := range elements {
			el := &elements[i]
			if !el.given.given() {
				return s.findImplied(ctx, page, b, el)
			}
			// A file field goes by its caption too. Any other name is that of a button which asks for a file.
			if b.is("upload") {
				el.isField = slices.ContainsFunc(page.FieldsNamed(el.given.Name), func(n *outline.Node) bool { return n.Role == "file" })
			}
			err := el.find(page)
			if mayComeLater := i > 0 && el.isField && errors.As(err, new(notYet)); err != nil && !mayComeLater {
				return err
			}
		}
		return nil
	})
	return elements, err
}

// findImplied finds the element of a call that names none: the focused one for a key, and otherwise the whole page.
func (s *step) findImplied(ctx context.Context, page *outline.Page, b browse, el *aimed) (err error) {
	el.node = page.Root
	if b.is("key") {
		el.node, err = s.focused(ctx, page)
	}
	return err
}

// awaitOnPage reads the page again and again, for as long as find returns a notYet, up to nameWait.
func (s *step) awaitOnPage(ctx context.Context, find func(*outline.Page) error) error {
	return poll(ctx, nameWait, capturePoll, func() error {
		if err := s.followTab(); err != nil {
			return err
		}
		page, err := s.capture(ctx)
		if err != nil {
			return err
		}
		if err := refuseDashboard(page); err != nil {
			return err
		}
		return find(page)
	})
}

// find looks for the element on a page. A name that is missing may yet come; one that is there twice is an error at once.
func (a *aimed) find(page *outline.Page) error {
	named := page.Named
	if a.isField {
		named = page.FieldsNamed
	}
	a.node, a.lasting = nil, a.given
	if a.given.Ref > 0 {
		a.node = page.ByRef(a.given.Ref)
		if a.node == nil {
			return fmt.Errorf("there is no element %d on this page now: read it again", a.given.Ref)
		}
		if name, nth := outline.NameFor(a.node, named); name != "" {
			a.lasting = target{Name: name, Nth: nth}
		}
		return nil
	}
	found := named(a.given.Name)
	switch {
	case len(found) > 1 && a.given.Nth == 0:
		return fmt.Errorf("the page has %d of the name %s, so give the ref of one:\n%s", len(found), a.given, page.List(found))
	case len(found) < max(1, a.given.Nth):
		return notYet{missing{a.given, page}}
	}
	a.node = found[max(1, a.given.Nth)-1]
	return nil
}

// missing is the error of a name that a page lacks. It is worded only when it is told, as that numbers the page's elements.
type missing struct {
	target target
	page   *outline.Page
}

func (m missing) Is(target error) bool { return target == tools.ErrGone }

func (m missing) Error() string {
	text := fmt.Sprintf("%s %s after %s", m.target, tools.ErrGone, nameWait)
	if similar := m.page.Similar(m.target.Name); len(similar) > 0 {
		text += ". A name must be whole, and these have it as a part:\n" + m.page.List(similar)
	}
	return text
}

// use calls work with an element, and names the element in its problems. If the page has
// replaced the element with a copy, as frameworks do, that is found by its name.
func (s *step) use(ctx context.Context, a *aimed, work func(*element) error) error {
	const mostCopies = 3
	err := errGone
	for attempt := 0; attempt <= mostCopies && errors.Is(err, errGone); attempt++ {
		if a.node == nil || attempt > 0 {
			if err = s.findAgain(ctx, a); err != nil {
				break
			}
		}
		var el *element
		if el, err = s.tab.element(ctx, a.node); err == nil {
			s.actedIn = el.renderer
			err = work(el)
		}
	}
	return a.named(err)
}

func (s *step) findAgain(ctx context.Context, a *aimed) error {
	was := a.node
	if was != nil && (a.lasting.Name == "" || a.lasting.Nth != a.given.Nth || s.tab.rendererOf(was.Key.Source) == nil) {
		return errGone // only its number told it from others, or this is another page
	}
	again := aimed{given: a.lasting, isField: a.isField}
	if err := s.awaitOnPage(ctx, again.find); err != nil {
		return err
	}
	if again.node.IsPassword() && (was == nil || !was.IsPassword()) {
		return problem("takes a password, and was not on the page when the call began: fill it in a call of its own")
	}
	a.node = again.node
	return nil
}

// named puts the element's name before an error that is about it.
func (a *aimed) named(err error) error {
	if !errors.As(err, new(problem)) && !errors.Is(err, errGone) {
		return err
	}
	if !a.given.given() {
		return fmt.Errorf("the page %w", err)
	}
	return fmt.Errorf("%s %w", a.given, err)
}
