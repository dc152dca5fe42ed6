package conversation

import "encoding/json"

// Message is a turn for the APIs in which a tool's result is text only.
type Message struct {
	Role      string // user, assistant or tool
	Text      string
	Images    []*Image
	ToolCalls []ToolCall // an assistant's calls, or the one that a tool answers
	// Raw is that of an assistant's Reply.
	Raw json.RawMessage
}

// Flatten puts the pictures of a turn's results into a user message after them.
func Flatten(history []Exchange) (messages []Message) {
	for i, exchange := range history {
		user := Message{Role: "user", Text: exchange.Words()}
		for _, answer := range exchange.Answers {
			messages = append(messages, Message{Role: "tool", Text: answer.Text, ToolCalls: []ToolCall{answer.ToolCall}})
			if answer.Image != nil && answer.Image != exchange.Screen {
				user.Images, user.Text = append(user.Images, answer.Image), paragraphs(user.Text, answer.Caption())
			}
		}
		if exchange.Screen != nil {
			user.Images, user.Text = append(user.Images, exchange.Screen), paragraphs(user.Text, ScreenCaption)
		}
		if user.Text == "" && len(exchange.Answers) == 0 {
			user.Text = goOn
		}
		if user.Text != "" {
			messages = append(messages, user)
		}
		if i < len(history)-1 {
			messages = append(messages, Message{Role: "assistant", Text: exchange.Reply.Text, ToolCalls: exchange.Reply.ToolCalls, Raw: exchange.Reply.Raw})
		}
	}
	return messages
}
