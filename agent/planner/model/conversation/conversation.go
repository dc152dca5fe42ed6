package conversation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"reins/agent/planner"
	"reins/store"
	"reins/tools/picture"
)

const (
	// notExecuted is the wording that Anthropic's API asks for.
	notExecuted = "Not executed: an earlier computer action in this turn failed."
	notReached  = "Not executed: the owner stopped or corrected you before this action."
	goOn        = "Go on."
	afterEmpty  = "From reins: your last answer was empty. Go on with the task, or say how it ended."
)

// Conversation is a planner.Model.
type Conversation struct {
	dialect Dialect
	service Service
	profile Profile // set by Prepare
	// wasEmpty says that the model's last answer in this run was.
	wasEmpty bool
	*state
}

// state is what a task's runs hand on to each other.
type state struct {
	mu         sync.Mutex // a call that a stopped run abandoned may not have returned yet
	form       string     // the Profile.Form under which the history was written
	history    []Exchange
	unsent     Input      // what the next request will tell the model
	unanswered []ToolCall // the last reply's calls, until they are answered
	tokens     int64      // the size of the last request
	memory     memory
	// firstSituation is that with which the history began, and situation the latest.
	firstSituation, situation string
	// mustRestart says that the vendor will not take the history as it is.
	mustRestart bool
}

// New starts a conversation. It sends nothing yet.
func New(dialect Dialect, service Service) *Conversation {
	return &Conversation{dialect: dialect, service: service, state: &state{}}
}

// Prepare asks the dialect about its model.
func (c *Conversation) Prepare(ctx context.Context) (planner.Traits, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	call := &call{alive: func() {}}
	profile, err := c.dialect.Prepare(call.attach(ctx))
	if err != nil {
		return planner.Traits{}, c.service.explain(err, call)
	}
	c.profile = profile
	return profile.Traits, nil
}

// Next sends the news, and returns the calls of the model's reply.
func (c *Conversation) Next(ctx context.Context, news planner.News, stream planner.Stream) ([]planner.Call, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addNews(news)
	c.fitHistory(stream)
	if c.mustRestart {
		stream.Note("the model's service would not take the history as it was, so it goes on from a summary")
		c.restart("")
	}
	c.pruneImages()
	if c.needsCompaction() {
		return nil, c.compact(ctx, stream)
	}
	reply, err := c.ask(ctx, c.unsent, stream)
	if errors.Is(err, ErrTooLong) && len(c.history) > 0 {
		return nil, planner.ErrGoOn // from a summary, as the history is now marked for a restart
	}
	if err == nil && strings.TrimSpace(reply.Text) == "" && len(reply.ToolCalls) == 0 && !reply.Paused {
		err = ErrEmpty
	}
	// Models now and then answer a tool's result with nothing, and go on when they are asked to.
	if errors.Is(err, ErrEmpty) && !c.wasEmpty {
		stream.Note("the model's answer was empty, so it is asked to go on")
		c.wasEmpty, c.unsent.Text = true, paragraphs(c.unsent.Text, afterEmpty)
		return nil, planner.ErrGoOn
	}
	// A reply that was cut off, or is empty, stays out of the history.
	if err != nil {
		return nil, err
	}
	c.wasEmpty = false
	c.history = append(c.history, Exchange{Input: c.unsent, Reply: reply})
	c.unsent, c.unanswered = Input{}, reply.ToolCalls
	c.memory.addRemark(reply.Text)
	var calls []planner.Call
	for _, toolCall := range reply.ToolCalls {
		calls = append(calls, toolCall.Calls...)
	}
	if reply.Paused && len(calls) == 0 {
		c.unsent.Text = goOn
		return nil, planner.ErrGoOn
	}
	return calls, nil
}

// meteredStream notes how large a request was.
type meteredStream struct {
	planner.Stream
	tokens *int64
}

func (m meteredStream) Usage(usage store.Usage) {
	*m.tokens = usage.Total()
	m.Stream.Usage(usage)
}

func (c *Conversation) ask(ctx context.Context, next Input, stream planner.Stream) (Reply, error) {
	history := append(slices.Clip(c.history), Exchange{Input: next})
	call := &call{alive: stream.Alive, images: imagesOf(history)}
	reply, err := c.dialect.Ask(call.attach(ctx), Request{Situation: c.firstSituation, History: history}, meteredStream{stream, &c.tokens})
	if err == nil || ctx.Err() != nil {
		return reply, err
	}
	err = c.service.explain(err, call)
	// A request that was rejected is never sent again as it was.
	c.mustRestart = errors.Is(err, ErrTooLong) || call.rejected()
	return reply, err
}

// addNews adds the news to the next request. Every API demands an answer to
// each call, so a call that never ran, as after a stop, gets one too.
func (c *Conversation) addNews(news planner.News) {
	images := map[*picture.Picture]*Image{nil: nil}
	imageOf := func(p *picture.Picture) *Image {
		if _, known := images[p]; !known && !c.blind() {
			images[p] = newImage(p, c.profile.PNGOnly)
		}
		return images[p]
	}
	results, skipped := news.Results, notReached
	for _, toolCall := range c.unanswered {
		own := results[:min(len(results), len(toolCall.Calls))]
		results = results[len(own):]
		answer := answerOf(toolCall, own, skipped, imageOf)
		if slices.ContainsFunc(own, func(r planner.Result) bool { return r.Err != nil }) {
			skipped = notExecuted
		}
		// Vendors accept no answer to a safety prompt but yes, so a denial needs a new history.
		c.mustRestart = c.mustRestart || !answer.Confirmed && slices.ContainsFunc(toolCall.Calls, func(call planner.Call) bool { return call.Safety != "" })
		c.unsent.Answers = append(c.unsent.Answers, answer)
		c.memory.addAnswer(answer)
	}
	c.unanswered = nil
	c.memory.addMessage(news.Message)
	c.unsent.Text = paragraphs(c.unsent.Text, news.Notice, news.Message)
	if seen := news.Observed; seen != nil {
		c.unsent.Screen, c.unsent.ScreenText = imageOf(seen.Picture), seen.Text
	}
}

func answerOf(toolCall ToolCall, results []planner.Result, skipped string, imageOf func(*picture.Picture) *Image) Answer {
	answer := Answer{ToolCall: toolCall}
	var texts []string
	done := 0
	for _, result := range results {
		answer.Confirmed = answer.Confirmed || result.Confirmed
		texts = append(texts, result.Text)
		if image := imageOf(result.Picture); image != nil {
			answer.Image, answer.ShowsScreen = image, result.SetsView
		} else if result.Picture != nil && !result.SetsView {
			texts = append(texts, "(You cannot be shown its picture.)")
		}
		if result.Err != nil {
			answer.Failed, texts = true, append(texts, result.Err.Error())
		} else {
			done++
		}
	}
	if len(results) < len(toolCall.Calls) && !answer.Failed {
		answer.Failed, texts = true, append(texts, skipped)
	}
	answer.Text = cmp.Or(paragraphs(texts...), "OK")
	if answer.Failed && len(toolCall.Calls) > 1 {
		answer.Text += fmt.Sprintf("\nOnly the first %d of these %d actions were completed.", done, len(toolCall.Calls))
	}
	return answer
}

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}
