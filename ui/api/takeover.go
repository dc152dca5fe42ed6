package api

import (
	"fmt"
	"hash/crc32"
	"net/http"

	"reins/agent"
)

// watchScreen answers 304 for as long as the screen stays as the client has it.
func (s *Server) watchScreen(w http.ResponseWriter, r *http.Request) error {
	picture, err := s.Runner.Watch(r.Context(), r.PathValue("id"))
	if err != nil {
		return err
	}
	tag := fmt.Sprintf(`"%x-%x"`, len(picture.Data), crc32.ChecksumIEEE(picture.Data))
	w.Header().Set("ETag", tag)
	w.Header().Set("Screen-Size", fmt.Sprintf("%dx%d", picture.Area.Dx(), picture.Area.Dy()))
	if r.Header.Get("If-None-Match") == tag {
		w.WriteHeader(http.StatusNotModified)
		return nil
	}
	return sendPicture(w, picture.MIME, picture.Data)
}

func (s *Server) takeOver(w http.ResponseWriter, r *http.Request) error {
	gestures, err := read[[]agent.Gesture](w, r)
	if err != nil {
		return err
	}
	return replyDone(w, s.Runner.TakeOver(r.Context(), r.PathValue("id"), gestures))
}
