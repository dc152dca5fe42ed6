package conversation

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"reins/agent/planner"
	"reins/tools"
)

const (
	// maxBytes keeps a request quick to upload, and far below every vendor's limit.
	maxBytes = 8 << 20
	// maxExchanges is for servers that report no usage.
	maxExchanges = 200
	// rememberedSteps is how many of the latest actions stand beside a summary.
	rememberedSteps = 12
)

// SummaryRequest asks a model to sum up its own history.
const SummaryRequest = "Your history is about to be replaced by your answer to this message. Call no tool and take no action. " +
	"Sum up in plain text what has been done, what you have found out (with exact names and values), and what is left to do."

// imagesOf lists each image once, oldest first.
func imagesOf(history []Exchange) (images []*Image) {
	for _, exchange := range history {
		for _, answer := range exchange.Answers {
			images = append(images, answer.Image)
		}
		images = append(images, exchange.Screen)
	}
	return slices.Compact(slices.DeleteFunc(images, func(image *Image) bool { return image == nil }))
}

func (c *Conversation) images() []*Image {
	return imagesOf(append(slices.Clip(c.history), Exchange{Input: c.unsent}))
}

func sizeOf(images []*Image) (size int) {
	for _, image := range images {
		size += len(image.encoded)
	}
	return size
}

func (c *Conversation) pruneImages() {
	images := c.images()
	if c.profile.KeptImages == 0 || len(images) <= c.profile.MaxImages && sizeOf(images) <= maxBytes {
		return
	}
	firstKept := max(0, len(images)-c.profile.KeptImages)
	for firstKept < len(images)-1 && sizeOf(images[firstKept:]) > maxBytes {
		firstKept++
	}
	c.dropImages(images[:firstKept])
}

func (c *Conversation) dropImages(old []*Image) {
	for i := range c.history {
		c.history[i].dropImages(old)
	}
}

func (in *Input) dropImages(old []*Image) {
	if slices.Contains(old, in.Screen) {
		in.Screen = nil
	}
	for i := range in.Answers {
		if answer := &in.Answers[i]; slices.Contains(old, answer.Image) {
			answer.Image, answer.Text = nil, paragraphs(answer.Text, "(Its picture has since been removed.)")
		}
	}
}

func (c *Conversation) needsCompaction() bool {
	images := c.images()
	tooMany := c.profile.KeptImages == 0 && len(images) > c.profile.MaxImages
	return len(c.history) > 1 && (tooMany || sizeOf(images) > maxBytes || c.tokens > c.profile.MaxTokens || len(c.history) > maxExchanges)
}

// mutedStream drops the text of a reply, so that the person is not shown a summary.
type mutedStream struct{ planner.Stream }

func (mutedStream) Text(string) {}

// compact replaces the history with the model's summary of it.
func (c *Conversation) compact(ctx context.Context, stream planner.Stream) error {
	stream.Compacting()
	request := c.unsent
	request.Text = paragraphs(request.Text, SummaryRequest)
	reply, err := c.ask(ctx, request, mutedStream{stream})
	if _, transient := errors.AsType[*planner.Transient](err); transient || ctx.Err() != nil {
		return err
	}
	// Without a whole summary, the one before it and the latest actions must do.
	if err != nil {
		reply.Text = ""
	}
	c.restart(strings.TrimSpace(reply.Text))
	return planner.ErrGoOn
}

// restart begins a new history from memory, with a new summary if there is one.
func (c *Conversation) restart(summary string) {
	if summary != "" {
		c.memory.summary = summary
	}
	input := Input{Screen: c.unsent.Screen, ScreenText: c.unsent.ScreenText}
	// Memory keeps only the start of a result, so add in full those that the model has not seen yet.
	parts := []string{c.memory.String()}
	for _, answer := range c.unsent.Answers {
		switch {
		case answer.Image != nil && !answer.ShowsScreen:
			parts = append(parts, fmt.Sprintf("The picture from your last %s is left out: call it again to see it.", answer.Name))
		case answer.Image != nil && c.unsent.Screen == nil:
			input.Screen = answer.Image
		}
		if len(answer.Text) > maxMemoryLength {
			parts = append(parts, fmt.Sprintf("The result of your last %s:\n%s", answer.Name, answer.Text))
		}
	}
	if last := len(c.memory.messages) - 1; last >= 0 {
		parts = append(parts, strings.TrimSpace(strings.Replace(c.unsent.Text, c.memory.messages[last], "", 1)))
	}
	input.Text = paragraphs(parts...)
	c.history, c.unsent, c.tokens, c.mustRestart = nil, input, 0, false
	c.firstSituation = c.situation
}

// maxMemoryLength is how much of one action, or one remark, is kept.
const maxMemoryLength = 300

// memory is what is kept when a history is replaced. The owner's messages are never shortened.
type memory struct {
	messages []string
	summary  string
	recent   []string
}

func (m *memory) addMessage(message string) {
	if message != "" {
		m.messages = append(m.messages, message)
	}
}

func (m *memory) addRemark(text string) {
	text = strings.TrimSpace(text)
	if text != "" {
		m.addRecent(describeRemark(text, maxMemoryLength))
	}
}

func (m *memory) addAnswer(answer Answer) {
	m.addRecent(describeAnswer(answer, maxMemoryLength))
}

// describeRemark retells what the model said, cut after limit characters.
func describeRemark(text string, limit int) string {
	return "You said: " + tools.Shorten(text, limit)
}

// describeAnswer retells a call and its result, each cut after limit characters.
func describeAnswer(answer Answer, limit int) string {
	return fmt.Sprintf("%s %s gave: %s", answer.Name, tools.Shorten(string(answer.Args), limit), tools.Shorten(answer.Text, limit))
}

func (m *memory) addRecent(line string) {
	m.recent = append(m.recent[max(0, len(m.recent)-rememberedSteps+1):], line)
}

func (m *memory) String() string {
	parts := []string{"This task is under way, and its history has been shortened. The owner's messages, oldest first:\n- " + strings.Join(m.messages, "\n- ")}
	if m.summary != "" {
		parts = append(parts, "Your own summary, which is no message from the owner:\n"+m.summary)
	}
	if len(m.recent) > 0 {
		parts = append(parts, "Your latest steps, which are not to be repeated:\n- "+strings.Join(m.recent, "\n- "))
	}
	return paragraphs(parts...)
}
