package hub

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

// partsFolder holds the files that are not yet complete and verified.
func (d *Download) partsFolder() string { return filepath.Join(d.dir, "parts") }

// save completes the file and moves it to path. Its SHA-256 must be want, unless want is empty.
func (d *Download) save(ctx context.Context, name, path, want string) error {
	if got, err := hashFile(path); err == nil && (want == "" || got == want) {
		return nil
	}
	part := filepath.Join(d.partsFolder(), filepath.FromSlash(name))
	if err := cmp.Or(os.RemoveAll(path), os.MkdirAll(filepath.Dir(path), 0o700), os.MkdirAll(filepath.Dir(part), 0o700)); err != nil {
		return diskError(err)
	}
	if err := d.resume(ctx, name, part); err != nil {
		return err
	}
	got, err := hashFile(part)
	if err != nil {
		return diskError(err)
	}
	if want != "" && got != want {
		return discard(part, fmt.Errorf("its SHA-256 is %s and should be %s, so it was deleted: try again, or check HF_ENDPOINT", got, want))
	}
	return diskError(os.Rename(part, path))
}

// resume downloads what the file at part still lacks.
func (d *Download) resume(ctx context.Context, name, part string) error {
	var done int64
	if info, err := os.Stat(part); err == nil {
		done = info.Size()
	}
	response, err := d.request(ctx, http.MethodGet, name, done)
	if err != nil {
		return err
	}
	defer response.Body.Close()

	flags, total := os.O_APPEND, response.ContentLength
	contentRange := response.Header.Get("Content-Range")
	wrongRange := temporary{error: errors.New("the server did not send the range that was asked for: try again, or check HF_ENDPOINT")}
	switch response.StatusCode {
	case http.StatusOK: // the whole file, even if a range was asked for
		flags, done = os.O_TRUNC, 0
	case http.StatusPartialContent:
		var first, last int64
		if _, err := fmt.Sscanf(contentRange, "bytes %d-%d/%d", &first, &last, &total); err != nil || first != done || total <= done {
			return discard(part, wrongRange)
		}
	case http.StatusRequestedRangeNotSatisfiable:
		if contentRange != fmt.Sprintf("bytes */%d", done) {
			return discard(part, wrongRange)
		}
		return nil // an earlier run stopped after the last byte
	default:
		return d.refusal(response)
	}
	file, err := os.OpenFile(part, os.O_WRONLY|os.O_CREATE|flags, 0o600)
	if err != nil {
		return diskError(err)
	}
	err = d.receive(name, file, response, done, total)
	return cmp.Or(err, diskError(file.Sync()), diskError(file.Close()))
}

// receive appends the response's body to file, which holds done bytes of total.
func (d *Download) receive(name string, file io.Writer, response *http.Response, done, total int64) error {
	buffer := make([]byte, 256<<10)
	for {
		n, err := response.Body.Read(buffer)
		done += int64(n)
		if max(done, total) > d.maxBytes {
			return fmt.Errorf("the file is larger than %d MB: choose a smaller model", d.maxBytes>>20)
		}
		if _, err := file.Write(buffer[:n]); err != nil {
			return diskError(err)
		}
		if d.client.Progress != nil {
			d.client.Progress(name, done, total)
		}
		if err == io.EOF {
			if total < 0 || done == total {
				return nil
			}
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return networkError(response.Request.URL.Host, err)
		}
	}
}

// discard deletes a part that cannot be used, and returns why.
func discard(part string, why error) error { return cmp.Or(diskError(os.RemoveAll(part)), why) }

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
