// A program for bench/blame.py to slow down in many ways.
package main

type basket struct {
	prices [300]int
}

var sink int

//go:noinline
func scan(text []byte) int {
	hash := 1
	for _, letter := range text {
		hash = hash*31 + int(letter)
	}
	return hash
}

//go:noinline
func weigh(parcels []int) int {
	grams := 0
	for _, parcel := range parcels {
		grams += parcel
	}
	return grams
}

//go:noinline
func ship(parcels []int) {
	sink += weigh(parcels)
}

func discount(price int) int {
	return price - price>>3
}

//go:noinline
func reprice(prices []int) {
	for _, price := range prices {
		sink += discount(price)
	}
}

//go:noinline
func checkOut(baskets []*basket) {
	for _, each := range baskets {
		sink += weigh(each.prices[:4])
	}
}

//go:noinline
func countStock(prices []int) {
	var stock [512]int
	for _, price := range prices {
		stock[price%512]++
	}
	sink += stock[7]
}

func main() {
	text, prices, baskets := make([]byte, 60000), make([]int, 4000), make([]*basket, 200)
	for index := range prices {
		prices[index] = index * 7 % 1999
	}
	for index := range baskets {
		baskets[index] = &basket{}
	}
	for round := 0; round < 40; round++ {
		sink += scan(text)
		ship(prices)
		reprice(prices)
		checkOut(baskets)
		countStock(prices)
	}
}
