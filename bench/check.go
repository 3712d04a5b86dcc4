package main

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"strings"
)

type rpcResult struct {
	ServerInfo struct{ Version string }
	Content    []struct{ Text string }
	IsError    bool
}

// unwrap reads a JSON-RPC reply, which may have come as one server-sent event.
func unwrap(reply []byte) (rpcResult, error) {
	var message struct{ Result *rpcResult }
	if err := json.Unmarshal(bytes.TrimPrefix(reply, []byte("event: message\ndata: ")), &message); err != nil || message.Result == nil {
		return rpcResult{}, fmt.Errorf("no result in: %.400s", reply)
	}
	return *message.Result, nil
}

// check compares a reply with what the call expects, and returns the length of its text.
func (c call) check(who string, reply []byte) (int, error) {
	text, isError := string(reply), false
	if who != psql {
		result, err := unwrap(reply)
		if err != nil {
			return 0, err
		}
		var blocks strings.Builder
		for _, block := range result.Content {
			blocks.WriteString(block.Text)
		}
		text, isError = blocks.String(), result.IsError
	}
	if err := c.checkText(who, text, isError); err != nil {
		return 0, fmt.Errorf("%s %v: %w, in: %.400s", c.tool, c.args, err, text)
	}
	return len(text), nil
}

func (c call) checkText(who, text string, isError bool) error {
	switch {
	case isError != c.isError:
		return fmt.Errorf("isError is %v", isError)
	case !strings.Contains(text, c.mentions):
		return fmt.Errorf("%q is missing", c.mentions)
	case isError:
		return nil
	}
	count, first, err := rowReaders[cmp.Or(c.shapedLike, who)](text)
	if err != nil {
		return err
	}
	if count != c.rows && c.rows != anyRows {
		return fmt.Errorf("%d rows, not %d", count, c.rows)
	}
	if got := strings.Trim(string(first[c.column]), `"`); c.column != "" && got != fmt.Sprint(c.value) {
		return fmt.Errorf("the first %s is %q, not %v", c.column, got, c.value)
	}
	return nil
}

type row = map[string]json.RawMessage

// rowReaders count the rows in each server's text, and return the first.
var rowReaders = map[string]func(text string) (int, row, error){
	ours: readOurs, unlocked: readOurs, toolbox: readToolbox, dbhub: readDBHub, psql: readCSV,
}

func readOurs(text string) (int, row, error) {
	var result struct {
		Tables  []json.RawMessage
		Columns []string
		Rows    [][]json.RawMessage
	}
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		return 0, nil, err
	}
	if len(result.Rows) == 0 {
		return readObjects(result.Tables)
	}
	return len(result.Rows), zip(result.Columns, result.Rows[0]), nil
}

func readToolbox(text string) (int, row, error) {
	var objects []json.RawMessage
	for decoder := json.NewDecoder(strings.NewReader(text)); decoder.More(); {
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return 0, nil, err
		}
		objects = append(objects, object)
	}
	return readObjects(objects)
}

func readDBHub(text string) (int, row, error) {
	var result struct {
		Data struct {
			Results    []json.RawMessage
			Statements [1]struct{ Rows []json.RawMessage }
		}
	}
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		return 0, nil, err
	}
	return readObjects(append(result.Data.Results, result.Data.Statements[0].Rows...))
}

func readCSV(text string) (int, row, error) {
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil || len(records) < 2 {
		return 0, nil, err
	}
	return len(records) - 1, zip(records[0], records[1]), nil
}

func readObjects(objects []json.RawMessage) (count int, first row, err error) {
	if len(objects) > 0 {
		err = json.Unmarshal(objects[0], &first)
	}
	return len(objects), first, err
}

func zip[T string | json.RawMessage](columns []string, values []T) row {
	r := row{}
	for i := range min(len(columns), len(values)) {
		r[columns[i]] = json.RawMessage(values[i])
	}
	return r
}
