package export

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"reins/store/redact"
	"reins/tools"
	"reins/tools/locate"
)

// data is the texts that the next run will not show, and so must not find or check anything by.
type data struct {
	// values have become parameters, so that a name which holds one can have its mark.
	values []string
	// unnamed have no mark: the secrets, and the parts of values, such as a file's name in a path.
	unnamed []string
	// files has, for the file's name in a value that is a path, that value. folders are the rest of such values, as a title may have them after the name.
	files   map[string]string
	folders []string
	// typed were typed, and are no proof of anything where they show again.
	typed []string
	// twins are the windows that only the changing parts of their titles tell from others.
	twins map[string]bool
	// produced says of each number in a title whether the steps brought it about. Any other tells what they worked on.
	produced map[string]bool
	// written are the names that the task's own script has for windows.
	written []locate.WindowName
	// worked are the windows that a step went to.
	worked map[string]bool
	// entered has, for each window, the values that had been entered when it first had that title. Such a title shows that the value has arrived.
	entered map[string][]string
}

func newData(params map[string]string, hidden []string) data {
	d := data{unnamed: append(slices.Clone(hidden), redact.Mark), files: map[string]string{}, twins: map[string]bool{}, worked: map[string]bool{}, produced: map[string]bool{}, entered: map[string][]string{}}
	for _, value := range slices.Sorted(maps.Values(params)) {
		d.values = append(d.values, value)
		folder, file := path.Split(strings.TrimRight(strings.ReplaceAll(value, `\`, "/"), "/"))
		if folder == "" {
			continue
		}
		d.unnamed = append(d.unnamed, file)
		if filePath.MatchString(value) && strings.HasSuffix(value, file) && !slices.Contains(hidden, file) {
			d.files[file] = value
			d.folders = append(d.folders, folderSpellings(value[:len(folder)-1])...)
		}
	}
	return d
}

// filePath matches a path from the root, the home or a drive, and any other that ends in an extension and is no URL.
var filePath = regexp.MustCompile(`^([/~.\\]|\pL:)|^[^:]*\.\pL\w*$`)

// folderSpellings returns a folder's path in brackets, also as it would be with each of its parents as the home.
func folderSpellings(folder string) []string {
	all := []string{"(" + folder + ")", "(~)"}
	for i, r := range folder {
		if r == '/' && i > 0 {
			all = append(all, "(~"+folder[i:]+")")
		}
	}
	return all
}

// unmarked returns a window's name without the mark of unsaved changes, so that it is one name before and after an edit.
func unmarked(recorded string) string {
	name, _ := locate.ParseWindowName(recorded)
	name.Title = locate.WithoutUnsavedMark(name.Title)
	return name.String()
}

// learn takes in what the steps typed, and what their windows were called.
func (d *data) learn(steps []Step) {
	var entered []string
	note := func(windows ...string) {
		for _, window := range windows {
			if _, seen := d.entered[unmarked(window)]; !seen {
				d.entered[unmarked(window)] = slices.Clip(entered)
			}
		}
	}
	d.learnNumbers(steps)
	for _, step := range steps {
		args, outcome := objectOf(step.Args), step.outcome()
		d.worked[unmarked(step.seen.Window)] = true
		if step.seen.Twin {
			d.twins[unmarked(step.seen.Window)] = true
		}
		d.typed = append(d.typed, strings.FieldsFunc(args.text("text"), func(r rune) bool { return r == '\n' || r == '\t' })...)
		note(step.seen.Window)
		for _, value := range d.values {
			if !slices.Contains(entered, value) && holds(step.given(), []string{value}) {
				entered = append(entered, value)
			}
		}
		note(append([]string{outcome.Renamed, outcome.Focus}, outcome.Opened...)...)
	}
}

// learnNumbers judges each by where it first stands. In doubt, it was there before.
func (d *data) learnNumbers(steps []Step) {
	note := func(produced bool, texts ...string) {
		for _, number := range locate.NumbersIn(strings.Join(texts, "\n")) {
			if _, known := d.produced[number]; !known {
				d.produced[number] = produced
			}
		}
	}
	// A task's launch has no outcome, and its window is the next one that gets a step.
	launched := false
	for _, step := range steps {
		outcome := step.outcome()
		note(launched, step.seen.Window)
		note(false, step.given(), objectOf(objectOf(step.Args).get("element")).text("near"), outcome.Former)
		note(false, outcome.OldNumbers...)
		note(true, append([]string{outcome.Renamed}, outcome.Opened...)...)
		launched = step.Tool == "launch" && step.seen.Outcome == nil || launched && step.seen.Window == ""
	}
}

// pinsNumber reports whether a window's name has a number that the next run might not want.
func pinsNumber(window string) bool {
	name, _ := locate.ParseWindowName(window)
	return name.Lasting(func(string) bool { return true }) != name
}

// blank puts a * in the place of each of the values.
func blank(text string, values []string) string {
	return replace(text, values, func(string) string { return "*" })
}

// replace finds the values in any letter case, but not inside a longer word.
func replace(text string, values []string, with func(value string) string) string {
	values = slices.Clone(values)
	slices.SortFunc(values, func(a, b string) int { return len(b) - len(a) })
	var out strings.Builder
	for done := 0; done < len(text); {
		at := slices.IndexFunc(values, func(value string) bool {
			end := done + len(value)
			return value != "" && end <= len(text) && strings.EqualFold(text[done:end], value) && !joins(text[:done], value) && !joins(value, text[end:])
		})
		if at < 0 {
			out.WriteByte(text[done])
			done++
			continue
		}
		out.WriteString(with(values[at]))
		done += len(values[at])
	}
	return out.String()
}

func holds(text string, values []string) bool { return blank(text, values) != text }

// window returns a window's name without what changes in its title. It keeps the application only where the title says too little.
func (d data) window(recorded string) string {
	name, isRecorded := locate.ParseWindowName(recorded)
	if !isRecorded {
		return recorded
	}
	if at := slices.IndexFunc(d.written, func(written locate.WindowName) bool { return written.Fits(name) }); at >= 0 {
		return d.written[at].String()
	}
	// A value that is to get its mark is hidden behind a private-use character meanwhile, as it may look like a number.
	var restore []string
	entered := d.entered[unmarked(recorded)]
	name.Title = replace(locate.WithoutUnsavedMark(name.Title), slices.Concat(d.values, d.unnamed), func(found string) string {
		value := cmp.Or(d.files[found], found)
		switch {
		case !slices.Contains(d.values, value):
			return "*"
		case !slices.Contains(entered, value):
			return value // a number may be there by chance, and gets its mark only if it outlasts Lasting
		}
		standIn := string(rune(0xe000 + len(restore)))
		restore = append(restore, standIn, value)
		return standIn
	})
	if len(restore) > 0 {
		name.Title = replace(name.Title, d.folders, func(string) string { return "(*)" })
	}
	if !d.twins[unmarked(recorded)] {
		name = name.Lasting(func(number string) bool { return d.produced[number] || name.IsFirstRun() })
	}
	if !name.NeedsApp() {
		name.App = ""
	}
	name.Title = strings.NewReplacer(restore...).Replace(name.Title)
	return name.String()
}

// change returns the name that a renamed window is to be expected by, and whether that did not fit it before.
func (d data) change(former, renamed string) (_ string, isNew bool) {
	was, _ := locate.ParseWindowName(former)
	now, _ := locate.ParseWindowName(renamed)
	name, _ := locate.ParseWindowName(d.window(renamed))
	name.Saved = was.IsUnsaved() && !now.IsUnsaved()
	return name.String(), !name.Fits(was)
}

// names reports whether an element's name can be written down.
func (d data) names(e tools.ElementName) bool { return !holds(e.Name+"\n"+e.Near, d.unnamed) }

// place returns a step's arguments without the ways that go by data. shows is the text in their pictures.
// bare says that the window is all that is left to go by.
func (d data) place(args object, shows string) (_ object, bare bool) {
	if to := args.get("to"); to != nil {
		end, _ := d.place(objectOf(to), shows)
		args = args.with("to", end.json())
	}
	var target locate.Target
	if json.Unmarshal(args.json(), &target) != nil || !target.IsSet() {
		return args, false
	}
	window := d.window(target.Window)
	if len(target.Or) > 0 {
		ways := slices.DeleteFunc(slices.Concat([]locate.Way{target.Way}, target.Or), func(way locate.Way) bool {
			byData := way.Element != nil && !d.names(way.Element.ElementName) || holds(way.Label, d.unnamed)
			return byData || way.Image != "" && holds(shows, slices.Concat(d.values, d.unnamed))
		})
		if len(ways) > 1 {
			ways = slices.DeleteFunc(ways, locate.Way.IsWindow)
		}
		if len(ways) > 0 {
			target = locate.Target{Way: ways[0], Or: ways[1:]}
		}
	}
	target.Window = window
	return append(objectFor(target), args.without("element", "label", "image", "window", "x", "y", "size", "or")...), target.IsWindow() && target.Size != nil
}

var (
	// dataInMessage also matches a quotation, and what follows a label's colon.
	dataInMessage = regexp.MustCompile(`\S*[\d@/\\]\S*|\*|"[^"]*"|“[^”]*”|:\s.*|[\n…\x{fffc}]`)
	// Names begin with capitals, so a message is known by a word that does not, or by one that reports success.
	wordOfMessage = regexp.MustCompile(`(^|\s)\p{Ll}{2}|\p{Lo}{2}|(?i:\b(\w{3,}ed|done|sent|ok|success|thanks|complete)\b)`)
	// nameInMessage matches a capitalized word that does not begin the message.
	nameInMessage = regexp.MustCompile(`\s\p{Lu}\S*`)
)

// message returns the longest stretch of the first of the texts that will read the same for other data, or "".
func (d data) message(texts []string) string {
	for _, text := range texts {
		best := ""
		for _, part := range dataInMessage.Split(blank(text, slices.Concat(d.values, d.unnamed, d.typed)), -1) {
			for _, piece := range nameInMessage.Split(part, -1) {
				piece = strings.TrimFunc(piece, func(r rune) bool { return !unicode.IsLetter(r) })
				beginsText := strings.HasPrefix(text, piece)
				if len(piece) > len(best) && wordOfMessage.MatchString(piece) && (beginsText || len(piece) > 3) {
					best = piece
				}
			}
		}
		if best != "" {
			return best
		}
	}
	return ""
}
