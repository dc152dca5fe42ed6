package conversation

import (
	"slices"
	"strings"

	"reins/agent/planner"
)

// maxTranscriptLength is how much of one result, or one remark, a transcript keeps.
const maxTranscriptLength = 2000

// ContinueFrom shares the history of the task's last run. The key, the address,
// the settings and the tools stay this conversation's own.
func (c *Conversation) ContinueFrom(earlier planner.Model) {
	if last, ok := earlier.(*Conversation); ok {
		c.state = last.state
	}
}

func (c *Conversation) blind() bool { return c.profile.Observe == "elements" }

// fitHistory makes a history that was written under other settings fit the present ones.
func (c *Conversation) fitHistory(stream planner.Stream) {
	if c.blind() {
		images := c.images()
		c.dropImages(images)
		c.unsent.dropImages(images)
	}
	if c.form != c.profile.Form && len(c.history) > 0 {
		stream.Note("the model's tools or settings have changed, so it is told its history as text")
		c.restart(paragraphs(c.memory.summary, c.transcript()))
	}
	c.form = c.profile.Form
}

// transcript returns the end of the history as plain text, short enough to leave the model room to work.
func (c *Conversation) transcript() string {
	var lines []string
	for _, exchange := range append(slices.Clip(c.history), Exchange{Input: c.unsent}) {
		for _, answer := range exchange.Answers {
			lines = append(lines, describeAnswer(answer, maxTranscriptLength))
		}
		if text := strings.TrimSpace(exchange.Reply.Text); text != "" {
			lines = append(lines, describeRemark(text, maxTranscriptLength))
		}
	}
	// A token is about four bytes, so MaxTokens bytes use about a quarter of the limit.
	first, room := len(lines), c.profile.MaxTokens
	for first > 0 && int64(len(lines[first-1])) <= room {
		first--
		room -= int64(len(lines[first]))
	}
	return strings.Join(lines[first:], "\n")
}
